//go:build ignore

// Sums by shuffles, in a block of two warps.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=64 x=[64]-1..1 sums=[2]
func WarpSum(t gpu.Thread, x, sums []float32) {
	v := x[t.GlobalID()]
	for delta := gpu.WarpSize / 2; delta > 0; delta /= 2 {
		v += gpu.ShuffleDown(t, v, delta)
	}
	if t.LaneID() == 0 {
		sums[t.GlobalID()/gpu.WarpSize] = v
	}
}
