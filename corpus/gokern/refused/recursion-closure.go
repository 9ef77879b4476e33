//go:build ignore

// A closure that calls itself through its variable.
package main

//gpu:kernel
func Kernel(out []int32) {
	var sum func(int32) int32
	sum = func(n int32) int32 {
		if n == 0 {
			return 0
		}
		return n + sum(n-1) // ERROR 17 recursion is not supported
	}
	out[0] = sum(out[1])
}
