//go:build ignore

// A string made from bytes needs the heap.
package main

//gpu:kernel
func Kernel(text []byte, out *int) {
	*out = len(string(text)) // ERROR 19 needs the heap
}
