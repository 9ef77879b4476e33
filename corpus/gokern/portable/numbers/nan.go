//go:build ignore

// Comparisons, min and max with NaN, infinities and both zeros.
package main

import "github.com/sworn/sworn/port/gpu"

type verdicts struct {
	eq, ne, lt, le, gt, ge, notLess, self   bool
	low, high, negated, plusZero, timesZero float32
}

//gpu:kernel
//trial:run block=42 x=[42]NaN,0,-0,1,Inf,-Inf y=[42]NaN,0,-0,1,Inf,-Inf,-2 out=[42]
func Compare(t gpu.Thread, x, y []float32, out []verdicts) {
	a, b := x[t.GlobalID()], y[t.GlobalID()]
	out[t.GlobalID()] = verdicts{a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), a == a, min(a, b), max(a, b), -a, a + 0, a * 0}
}
