//go:build ignore

// Between integers and floats of every size, within the ranges that Go defines.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

type converted struct {
	signed32, unsigned32, word32, byte32, narrowed float32
	signed64, unsigned64                           float64
	i8                                             int8
	u16                                            uint16
	i32                                            int32
	u32                                            uint32
	i64                                            int64
	u64                                            uint64
}

//gpu:kernel
//trial:run block=24 n=[24]any x=[24]-127..127 out=[24]
func Convert(t gpu.Thread, n []int64, x []float64, out []converted) {
	i, f := n[t.GlobalID()], x[t.GlobalID()]
	out[t.GlobalID()] = converted{
		float32(i), float32(uint64(i)), float32(uint32(i)), float32(int8(i)), float32(f), float64(i), float64(uint64(i)),
		int8(f), uint16(f * f * 4), int32(float32(f)), uint32(math.Abs(f) * 3e7), int64(f * 7e16), uint64(math.Abs(f) * 1.4e17),
	}
}
