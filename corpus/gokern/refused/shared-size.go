//go:build ignore

// More shared memory than a block has.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
func Kernel(t gpu.Thread, out []int32) {
	out[0] = gpu.Shared[[20000]int32](t)[out[1]] // ERROR 35 more than 49152 bytes of shared memory
}
