//go:build ignore

// One thread reads past the end.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2 block=16 x=[31] y=[32]
func Index(t gpu.Thread, x, y []float32) {
	y[t.GlobalID()] = x[t.GlobalID()]
}
