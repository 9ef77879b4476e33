//go:build ignore

// More local memory than a thread has.
package main

//gpu:kernel
func Kernel(out []int32) {
	var big [1 << 20]int32 // ERROR 6 bytes of local variables
	out[0] = big[out[1]]
}
