//go:build ignore

// One thread panics while the others wait for it.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2 block=64 order=[127]count x=[128]
//trial:run grid=2 block=64 order=[128]count x=[128]
func BeforeBarrier(t gpu.Thread, order []uint8, x []int32) {
	s := gpu.SharedUninit[[64]int32](t)
	s[t.ThreadIdx().X] = int32(order[t.GlobalID()])
	t.Barrier()
	x[t.GlobalID()] = s[63-t.ThreadIdx().X]
}
