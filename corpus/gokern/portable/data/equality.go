//go:build ignore

// Structs and arrays compare by field: NaN differs, and the zeros are equal.
package main

import "github.com/sworn/sworn/port/gpu"

type key struct {
	tag    uint8
	_      uint8
	weight float32
	path   [2]bool
}

//gpu:kernel
//trial:run block=16 x=[16]0,1,1,0 w=[16]0,-0,NaN out=[16]
func Equal(t gpu.Thread, x []uint8, w []float32, out [][3]bool) {
	i := t.GlobalID()
	a, b := key{tag: x[i], weight: w[i]}, key{tag: x[15-i], weight: w[(i+1)%16], path: [2]bool{i > 12}}
	var long, other [50]float32
	long[i], other[i] = w[i], w[15-i]
	out[i] = [3]bool{a == b, a != a, long == other}
}
