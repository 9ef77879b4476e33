//go:build ignore

// A kernel with the name of a function of the device, and a format with no arguments.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run n=3
func printf(t gpu.Thread, n int) {
	t.Printf("a line\n")
	t.Printf("then %d and %v\n", n, n > 0)
}
