//go:build ignore

// Counts up to and far past the width.
package main

import "github.com/sworn/sworn/port/gpu"

type shifted struct {
	left8, right8   int8
	left16, right16 uint16
	left32, right32 int32
	left64, right64 int64
	logical, narrow uint64
}

//gpu:kernel
//trial:run block=28 x=[28]-1,0x1234567890abcdef,-0x7f6f5f4f3f2f1f0f count=[28]0,1,7,8,15,16,31,32,33,63,64,65,256,0x100000001 out=[28]
func Shift(t gpu.Thread, x []int64, count []uint64, out []shifted) {
	v, n := x[t.GlobalID()], count[t.GlobalID()]
	out[t.GlobalID()] = shifted{
		int8(v) << n, int8(v) >> n, uint16(v) << n, uint16(v) >> int(n), int32(v) << n, int32(v) >> n,
		v << n, v >> n, uint64(v) >> n, uint64(v) << uint8(n),
	}
}
