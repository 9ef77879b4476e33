//go:build ignore

// A matrix product through tiles in shared memory.
package main

import "github.com/sworn/sworn/port/gpu"

const tile = 4

//gpu:kernel
//trial:run grid=2,2 block=4,4 n=8 a=[64]-1..1 b=[64]-1..1 c=[64]
func MatMul(t gpu.Thread, n int, a, b, c []float32) {
	left, right := gpu.SharedUninit[[tile][tile]float32](t), gpu.SharedUninit[[tile][tile]float32](t)
	local, global := t.ThreadIdx(), t.GlobalIdx()
	var sum float32
	for k := 0; k < n; k += tile {
		left[local.Y][local.X] = a[global.Y*n+k+local.X]
		right[local.Y][local.X] = b[(k+local.Y)*n+global.X]
		t.Barrier()
		for i := range tile {
			sum += left[local.Y][i] * right[i][local.X]
		}
		t.Barrier()
	}
	c[global.Y*n+global.X] = sum
}
