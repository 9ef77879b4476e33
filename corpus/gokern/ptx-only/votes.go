//go:build ignore

// Ballots in a whole warp and a partial one, after some threads have returned.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=40 x=[40]0..3 out=[40]
func Votes(t gpu.Thread, x []int32, out [][2]uint32) {
	v, r := x[t.GlobalID()], &out[t.GlobalID()]
	if v == 0 {
		return
	}
	r[0] = t.Ballot(v == 1)
	if t.All(v > 0) {
		r[1] += 1
	}
	if t.All(v > 1) {
		r[1] += 10
	}
	if t.Any(t.GlobalID() > 35) {
		r[1] += 100
	}
}
