//go:build ignore

// Exact constant arithmetic, iota and named types.
package main

import (
	"math"
	"unsafe"
)

type unit uint16

const (
	small unit = 1 << (3 * iota)
	_
	large
)

const huge = 1 << 100

func (u unit) twice() unit { return u * 2 }

//gpu:kernel
//trial:run u=40000 ints=[6] floats=[4]
func Constants(u unit, ints []int64, floats []float32) {
	copy(ints, []int64{huge >> 98, int64(large), int64(u.twice()), 'é', math.MinInt64, int64(len("héllo")) + int64(unsafe.Sizeof(u))})
	copy(floats, []float32{huge, 1 / 3.0, 0x1p-149, 16777217})
}
