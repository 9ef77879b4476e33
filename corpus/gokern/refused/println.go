//go:build ignore

// The built-in print.
package main

//gpu:kernel
func Kernel(v int32) {
	println(v) // ERROR 9 use Thread.Printf
}
