//go:build ignore

// Every index and size, in three dimensions.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2,1,2 block=2,3,2 out=[48]
func Indices(t gpu.Thread, out [][14]uint8) {
	g, rows := t.GlobalIdx(), t.GridDim().Y*t.BlockDim().Y
	r := &out[(g.Z*rows+g.Y)*t.GlobalSize()+t.GlobalID()]
	for i, d := range [...]gpu.Dim3{t.ThreadIdx(), t.BlockIdx(), t.BlockDim(), t.GridDim()} {
		r[3*i], r[3*i+1], r[3*i+2] = uint8(d.X), uint8(d.Y), uint8(d.Z)
	}
	r[12], r[13] = uint8(g.X), uint8(t.GlobalSize())
}
