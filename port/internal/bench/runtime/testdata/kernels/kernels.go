// Package kernels is kernels.cl in Go.
package kernels

import "github.com/sworn/sworn/port/gpu"

const tile = 16

//gpu:kernel
func Saxpy(t gpu.Thread, a float32, x, y []float32) {
	if i := t.GlobalID(); i < len(y) {
		y[i] += a * x[i]
	}
}

//gpu:kernel
func Matmul(t gpu.Thread, n int, a, b, c []float32) {
	as, bs := gpu.SharedUninit[[tile][tile]float32](t), gpu.SharedUninit[[tile][tile]float32](t)
	local, global := t.ThreadIdx(), t.GlobalIdx()
	var sum float32
	for base := 0; base < n; base += tile {
		as[local.Y][local.X] = a[global.Y*n+base+local.X]
		bs[local.Y][local.X] = b[(base+local.Y)*n+global.X]
		t.Barrier()
		for k := range tile {
			sum += as[local.Y][k] * bs[k][local.X]
		}
		t.Barrier()
	}
	c[global.Y*n+global.X] = sum
}
