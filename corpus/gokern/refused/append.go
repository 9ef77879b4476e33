//go:build ignore

// Growing a slice needs the heap.
package main

//gpu:kernel
func Kernel(out []int32) {
	out = append(out, 1) // ERROR 14 append needs the heap
	out[0] = 2
}
