//go:build ignore

// A map at package level.
package main

var names = map[int]int32{1: 2}

//gpu:kernel
func Kernel(out []int32) {
	out[0] = names[1] // ERROR 11 maps are not supported
}
