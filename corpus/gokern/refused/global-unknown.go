//go:build ignore

// A value that only the running host knows.
package main

import "os"

var process = os.Getpid()

//gpu:kernel
func Kernel(out *int) {
	*out = process // ERROR 9 the value of process is not known at compile time.*os.Getpid
}
