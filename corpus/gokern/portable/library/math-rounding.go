//go:build ignore

// The functions of math whose results are exact.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=32 x=[32]any y=[32]any out=[32]
func Rounding(t gpu.Thread, x, y []float64, out [][13]float64) {
	a, b := x[t.GlobalID()], y[t.GlobalID()]
	whole, fraction := math.Modf(a)
	mantissa, exponent := math.Frexp(a)
	out[t.GlobalID()] = [...]float64{
		math.Floor(a), math.Ceil(a), math.Trunc(a), math.Round(a), math.RoundToEven(a), math.Abs(a), math.Sqrt(a),
		math.Max(a, b), math.Min(a, b), math.Nextafter(a, b), whole - fraction, math.Ldexp(mantissa, exponent-3), math.Mod(a, 7),
	}
}
