//go:build ignore

// The position is that of the inlined helper.
package main

import "github.com/sworn/sworn/port/gpu"

func checked(v int32) int32 {
	if v > 40 {
		panic("value too large")
	}
	return [...]int32{1, 2, 3}[v%4]
}

//gpu:kernel
//trial:run block=4 x=[4]0,1,41,2
//trial:run block=4 x=[4]0,1,3,2
func Explicit(t gpu.Thread, x []int32) {
	x[t.GlobalID()] = checked(x[t.GlobalID()])
}
