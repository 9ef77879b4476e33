//go:build ignore

// A format that wants more than it gets.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
func Kernel(t gpu.Thread, v int32) {
	t.Printf("%d %d\n", v) // ERROR 10 %d has no argument
}
