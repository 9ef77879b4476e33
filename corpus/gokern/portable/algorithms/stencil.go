//go:build ignore

// One step of heat flow on a grid with clamped edges.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2,2 block=4,4 width=7 height=6 in=[42]0..100 out=[42]
func Stencil(t gpu.Thread, width, height int, in, out []float64) {
	at := func(x, y int) float64 { return in[min(max(y, 0), height-1)*width+min(max(x, 0), width-1)] }
	if p := t.GlobalIdx(); p.X < width && p.Y < height {
		around := at(p.X-1, p.Y) + at(p.X+1, p.Y) + at(p.X, p.Y-1) + at(p.X, p.Y+1)
		out[p.Y*width+p.X] = 0.6*at(p.X, p.Y) + 0.1*around
	}
}
