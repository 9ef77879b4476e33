//go:build ignore

// A slice whose length is not constant needs the heap.
package main

//gpu:kernel
func Kernel(n int, out []int32) {
	s := make([]int32, n) // ERROR 11 make needs the heap
	out[0] = s[0]
}
