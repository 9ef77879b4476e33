//go:build ignore

// Operands are evaluated before any is assigned.
package main

import "github.com/sworn/sworn/port/gpu"

type pair struct{ a, b int32 }

//gpu:kernel
//trial:run block=4 x=[16]1,3,0,2,2
func Assign(t gpu.Thread, x []int32) {
	s, i := x[t.GlobalID()*4:][:4], 0
	i, s[i] = 1, s[3]
	s[0], s[s[0]] = s[s[0]], s[0]
	p := pair{s[i], s[2]}
	p = pair{p.b, p.a}
	q := &p
	*q = pair{q.b + 10, q.a}
	s[2], s[3] = p.a, p.b
}
