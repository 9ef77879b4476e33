//go:build ignore

// Prefix sums between two shared buffers that change places.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2 block=32 x=[64]-100..100
func Scan(t gpu.Thread, x []int32) {
	from, to := gpu.SharedUninit[[32]int32](t), gpu.SharedUninit[[32]int32](t)
	me := t.ThreadIdx().X
	from[me] = x[t.GlobalID()]
	for step := 1; step < len(from); step *= 2 {
		t.Barrier()
		if to[me] = from[me]; me >= step {
			to[me] += from[me-step]
		}
		from, to = to, from
	}
	x[t.GlobalID()] = from[me]
}
