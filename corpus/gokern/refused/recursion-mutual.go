//go:build ignore

// Two functions that call each other.
package main

func even(n int32) bool { return n == 0 || odd(n-1) }

func odd(n int32) bool {
	return n != 0 && even(n-1) // ERROR 23 recursion is not supported.*\n\tin odd at .*\n\tin even at
}

//gpu:kernel
func Kernel(n int32, out *bool) { *out = even(n) }
