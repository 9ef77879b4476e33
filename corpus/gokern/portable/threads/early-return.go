//go:build ignore

// Threads that have returned do not hold up a barrier.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2 block=48 x=[70]count
func EarlyReturn(t gpu.Thread, x []int32) {
	s, me := gpu.Shared[[49]int32](t), t.ThreadIdx().X
	if t.GlobalID() >= len(x) {
		return
	}
	s[me] = x[t.GlobalID()]
	t.Barrier()
	x[t.GlobalID()] = s[me+1] * 2
}
