//go:build ignore

// Making a channel.
package main

//gpu:kernel
func Kernel(out []int32) {
	c := make(chan int32, 1) // ERROR 11 channels are not supported
	c <- 1
	out[0] = <-c
}
