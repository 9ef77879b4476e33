//go:build ignore

// A scaled vector sum, with more threads than elements.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2 block=64 a=2.5 x=[100]-1..1 y=[100]-1..1
func Saxpy(t gpu.Thread, a float32, x, y []float32) {
	if i := t.GlobalID(); i < len(y) {
		y[i] += a * x[i]
	}
}
