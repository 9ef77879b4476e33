//go:build ignore

// Joining strings needs the heap.
package main

//gpu:kernel
func Kernel(out []byte) {
	s := "abc"[out[0]:]
	copy(out, s+"!") // ERROR 13 joining strings needs the heap
}
