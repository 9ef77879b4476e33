//go:build ignore

// Threads that leave a loop at different times.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=16,8 limit=50 counts=[128]
func Mandelbrot(t gpu.Thread, limit uint8, counts []uint8) {
	p := t.GlobalIdx()
	c := complex(float64(p.X)/6-2, float64(p.Y)/4-1)
	var n uint8
	for z := c; n < limit && real(z)*real(z)+imag(z)*imag(z) < 4; n++ {
		z = z*z + c
	}
	counts[p.Y*16+p.X] = n
}
