//go:build ignore

// A defer statement.
package main

//gpu:kernel
func Kernel(out []int32) {
	defer clear(out) // ERROR 2 defer statements are not supported
	out[0] = 1
}
