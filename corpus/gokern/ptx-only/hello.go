//go:build ignore

// Each of the 256 threads of the default block prints the intrinsic's 42.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=256
func Hello(t gpu.Thread) {
	t.Printf("the answer is %d\n", t.Answer())
}
