//go:build ignore

// Products, quotients and equality, with infinities and NaN.
package main

import (
	"math/cmplx"

	"github.com/sworn/sworn/port/gpu"
)

type results struct {
	sum, product, quotient complex128
	narrow                 complex64
	same                   bool
}

//gpu:kernel
//trial:run block=32 x=[32]any y=[32]any out=[32]
func Complex(t gpu.Thread, x, y []complex128, out []results) {
	a, b := x[t.GlobalID()], y[t.GlobalID()]
	out[t.GlobalID()] = results{-a + b, a * cmplx.Conj(b), a / b, complex64(a) * complex64(b) / 2i, a == b}
}
