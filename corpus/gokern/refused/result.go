//go:build ignore

// A kernel has nowhere to return a value to.
package main

//gpu:kernel
func Kernel(v int32) int32 { // ERROR 6 a kernel cannot return a result
	return v
}
