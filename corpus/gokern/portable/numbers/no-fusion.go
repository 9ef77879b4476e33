//go:build ignore

// A product is rounded before it is added, unless FMA is asked for.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=16 x=[16]1..2 out=[16]
func Residue(t gpu.Thread, x []float64, out [][5]float64) {
	v := x[t.GlobalID()]
	square, narrow := math.FMA(v, v, 0), float32(v)
	narrowSquare := float32(float64(narrow) * float64(narrow))
	out[t.GlobalID()] = [...]float64{
		v*v - square, math.FMA(v, v, -square), 1 - v*(1/v),
		float64(narrow*narrow - narrowSquare), float64(gpu.FMA(narrow, narrow, -narrowSquare)),
	}
}
