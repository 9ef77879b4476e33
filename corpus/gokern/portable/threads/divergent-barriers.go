//go:build ignore

// Threads meet at different barriers, and different numbers of times.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=40 x=[40]count
func Divergent(t gpu.Thread, x []int32) {
	s, me := gpu.Shared[[40]int32](t), t.GlobalID()
	for round := range me%3 + 1 {
		if me%2 == 0 {
			s[me] += x[me]
			t.Barrier()
		} else {
			s[me] -= int32(round + 1)
			t.Barrier()
		}
		x[me] += s[39-me]
		t.Barrier()
	}
}
