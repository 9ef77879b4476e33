//go:build ignore

// The 2011 translator cannot compare this kernel's 64-bit length.
package main

//gpu:kernel
//trial:run x=[1]
func Store42(x []int32) {
	if len(x) > 0 {
		x[0] = 42
	}
}
