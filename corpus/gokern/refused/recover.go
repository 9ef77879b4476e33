//go:build ignore

// A panic cannot be caught.
package main

//gpu:kernel
func Kernel(out []int32) {
	if recover() != nil { // ERROR 12 recover is not supported
		out[0] = 1
	}
}
