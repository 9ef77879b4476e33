//go:build ignore

// Signs of quotients and remainders, and the lowest integer over -1.
package main

import "github.com/sworn/sworn/port/gpu"

func divide[T int8 | int16 | int32 | int64 | uint8 | uint32 | uint64](x, y T) [2]T {
	return [2]T{x / y, x % y}
}

type quotients struct {
	a [2]int8
	b [2]int16
	c [2]int32
	d [2]int64
	e [2]uint8
	f [2]uint32
	g [2]uint64
	h [2]int32
}

//gpu:kernel
//trial:run block=35 x=[35]-128,-32768,-2147483648,-9223372036854775808,7,-7,0 y=[35]-1,1,3,-3,127 out=[35]
func Divide(t gpu.Thread, x, y []int64, out []quotients) {
	a, b := x[t.GlobalID()], y[t.GlobalID()]
	out[t.GlobalID()] = quotients{
		divide(int8(a), int8(b)), divide(int16(a), int16(b)), divide(int32(a), int32(b)), divide(a, b),
		divide(uint8(a), uint8(b)), divide(uint32(a), uint32(b)), divide(uint64(a), uint64(b)), divide(int32(a), -1),
	}
}
