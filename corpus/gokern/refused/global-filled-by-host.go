//go:build ignore

// The device would see the table as it was before Configure.
package main

var weights = []int32{1, 2}

func double(list []int32) { list[0] *= 2 }

func Configure() { double(weights) }

//gpu:kernel
func Kernel(out []int32) {
	out[0] *= weights[0] // ERROR 12 weights is not read-only, because host code changes it at kernel.go:8:
}
