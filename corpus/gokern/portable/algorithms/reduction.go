//go:build ignore

// A tree of sums in each block.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=3 block=64 x=[150]-10..10 sums=[3]
func Reduce(t gpu.Thread, x, sums []float32) {
	partial, me := gpu.Shared[[64]float32](t), t.ThreadIdx().X
	if i := t.GlobalID(); i < len(x) {
		partial[me] = x[i]
	}
	for step := t.BlockDim().X / 2; step > 0; step /= 2 {
		t.Barrier()
		if me < step {
			partial[me] += partial[me+step]
		}
	}
	if me == 0 {
		sums[t.BlockIdx().X] = partial[0]
	}
}
