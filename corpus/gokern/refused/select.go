//go:build ignore

// A select that blocks for ever.
package main

//gpu:kernel
func Kernel() {
	select {} // ERROR 2 channels are not supported
}
