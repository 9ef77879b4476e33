//go:build ignore

// A function that calls itself.
package main

func factorial(n int32) int32 {
	if n < 2 {
		return 1
	}
	return n * factorial(n-1) // ERROR 22 recursion is not supported.*factorial calls itself
}

//gpu:kernel
func Kernel(out []int32) { out[0] = factorial(out[1]) }
