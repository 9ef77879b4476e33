//go:build ignore

// Exp has assembly on some hosts, so its results are rounded to float32.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=16 x=[16]0.001..30 exact=[16] rounded=[16]
func Logarithms(t gpu.Thread, x []float64, exact [][4]float64, rounded [][3]float32) {
	a := x[t.GlobalID()]
	exact[t.GlobalID()] = [...]float64{math.Log(a), math.Log1p(a), math.Cbrt(a), math.Expm1(a)}
	rounded[t.GlobalID()] = [...]float32{float32(math.Exp(-a)), float32(math.Pow(a, 2.5)), float32(math.Tanh(a / 8))}
}
