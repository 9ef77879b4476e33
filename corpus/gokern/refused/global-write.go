//go:build ignore

// Package-level variables are read-only.
package main

var total int32

//gpu:kernel
func Kernel(v int32) {
	total += v // ERROR 2 this may write to total
}
