//go:build ignore

// Inline PTX with one result, two and a constant operand.
package main

import "github.com/sworn/sworn/port/gpu"

type halves struct{ low, high uint32 }

//gpu:kernel
//trial:run block=8 x=[8]any out=[8]
func Inline(t gpu.Thread, x []uint64, out [][2]uint32) {
	v := x[t.GlobalID()]
	h := gpu.PTX(func() halves { return halves{uint32(v), uint32(v >> 32)} }, "mov.b64 {$0, $1}, $2;", "=r,=r,l", v)
	out[t.GlobalID()] = [2]uint32{
		gpu.PTX(func() uint32 { return uint32(uint64(h.low) * uint64(h.high) >> 32) }, "mul.hi.u32 $0, $1, $2;", "=r,r,r", h.low, h.high),
		gpu.PTX(func() uint32 { return h.low << 3 }, "shl.b32 $0, $1, $2;", "=r,r,n", h.low, 3),
	}
}
