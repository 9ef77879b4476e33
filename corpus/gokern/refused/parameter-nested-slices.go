//go:build ignore

// A buffer cannot hold the host's addresses.
package main

//gpu:kernel
func Kernel(rows [][]int32) {} // ERROR 13 a buffer cannot hold pointers
