//go:build ignore

// Captured variables, returned closures and a choice between funcs.
package main

import "github.com/sworn/sworn/port/gpu"

func counter(step int32) func() int32 {
	var total int32
	return func() int32 {
		total += step
		return total
	}
}

func compose(f, g func(int32) int32) func(int32) int32 {
	return func(x int32) int32 { return g(f(x)) }
}

func double(x int32) int32 { return 2 * x }

//gpu:kernel
//trial:run block=6 out=[6]
func Closures(t gpu.Thread, out [][3]int32) {
	n := int32(t.GlobalID())
	first, second := counter(n), counter(10)
	first()
	steps := [...]func(int32) int32{double, func(x int32) int32 { return x + n }, nil}
	f := steps[n%3]
	if f == nil {
		f = compose(steps[1], compose(double, double))
	}
	n += 100
	out[t.GlobalID()] = [3]int32{first() + second(), second(), f(7)}
}
