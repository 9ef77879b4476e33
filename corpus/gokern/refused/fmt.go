//go:build ignore

// Printing through the host's library.
package main

import "fmt"

//gpu:kernel
func Kernel(v int32) {
	fmt.Println(v) // ERROR 13 fmt.Println is not available in device code
}
