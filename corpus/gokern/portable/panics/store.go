//go:build ignore

// Most threads would write past the end, or before the start.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=64 offset=0 x=[10]
//trial:run block=64 offset=-1 x=[64]
//trial:run block=64 offset=0x100000000 x=[64]
//trial:run block=64 offset=0 x=[64]
func Store(t gpu.Thread, offset int, x []int64) {
	x[t.GlobalID()+offset] = 1
}
