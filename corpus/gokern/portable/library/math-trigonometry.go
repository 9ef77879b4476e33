//go:build ignore

// Go's own algorithms, including the reduction of huge arguments.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=24 x=[24]any out=[24]
func Trigonometry(t gpu.Thread, x []float64, out [][5]float64) {
	a := x[t.GlobalID()]
	out[t.GlobalID()] = [...]float64{math.Sin(a), math.Cos(a), math.Asin(a / 64), math.Atan2(a, -3), math.Hypot(a, 2)}
}
