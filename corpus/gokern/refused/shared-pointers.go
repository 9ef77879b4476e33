//go:build ignore

// Shared memory holds plain data.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
func Kernel(t gpu.Thread, out *int32) {
	*gpu.Shared[*int32](t) = out // ERROR 21 shared memory cannot hold pointers
}
