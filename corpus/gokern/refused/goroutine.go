//go:build ignore

// A go statement.
package main

func work(out []int32) { out[0] = 1 }

//gpu:kernel
func Kernel(out []int32) {
	go work(out) // ERROR 2 goroutines are not supported
}
