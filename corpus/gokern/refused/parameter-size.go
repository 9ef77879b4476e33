//go:build ignore

// More than a launch can carry.
package main

//gpu:kernel
func Kernel(table [2000]int32) {} // ERROR 13 the parameters take more than 4096 bytes
