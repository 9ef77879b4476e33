//go:build ignore

// One thread reads past the end.
package main

import "github.com/sworn/sworn/port/gpu"

// run: grid=2 block=16 x=[31] y=[32]
//
//gpu:kernel
func Index(t gpu.Thread, x, y []float32) {
	y[t.GlobalID()] = x[t.GlobalID()]
}
