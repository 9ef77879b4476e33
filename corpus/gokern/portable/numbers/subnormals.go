//go:build ignore

// Nothing is flushed to zero, and division and roots are rounded correctly.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=24 x=[24]1e-45,1e-40,1.1754944e-38,3e-39,3e38,0.1 y=[24]3,0.5,1e-39,1e30 out=[24]
func Tiny(t gpu.Thread, x, y []float32, out [][6]float32) {
	a, b := x[t.GlobalID()], y[t.GlobalID()]
	out[t.GlobalID()] = [6]float32{a + b, a * b, a / b, 1 / a, float32(math.Sqrt(float64(a))), float32(float64(a) / 3)}
}
