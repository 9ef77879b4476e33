//go:build ignore

// Forms that LLVM replaces by its own operations: saturation, counts, funnel shifts and closed sums.
package main

import (
	"math"
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=16 a=[16]any b=[16]any out=[16]
func Idioms(t gpu.Thread, a, b []uint32, out [][20]uint64) {
	i := t.GlobalID()
	x, y := a[i], b[i]
	X, Y := uint64(x)<<32|uint64(y), uint64(y)*0x9e3779b97f4a7c15
	r := &out[i]
	if s := x + y; s < x {
		r[0] = math.MaxUint32
	} else {
		r[0] = uint64(s)
	}
	if x > y {
		r[1] = uint64(x - y)
	} else {
		r[1] = uint64(y - x)
	}
	if X != 0 && X*Y/X != Y {
		r[2] = 1
	}
	for v := X; v != 0; v &= v - 1 {
		r[3]++
	}
	for v := x; v != 0; v >>= 1 {
		r[4]++
	}
	for k := uint64(0); k < uint64(x&1023); k++ {
		r[5] += k * k * k
	}
	r[6] = X<<13 | Y>>51
	r[7] = uint64(x<<7 | y>>25)
	r[8] = bits.RotateLeft64(X, int(y))
	r[9] = bits.RotateLeft64(X, 40) ^ bits.RotateLeft64(Y, 32) ^ bits.RotateLeft64(Y, -63)
	r[10] = bits.ReverseBytes64(X)
	r[11] = uint64(int64(X) / -3)
	r[12] = X % 1000000007
	r[13] = uint64(int32(x) >> 5 & 0x1f)
	r[14] = uint64(int64(int32(x<<9) >> 20))
	r[15] = uint64(max(-128, min(127, int32(x))))
	r[16] = uint64(int64(int32(x)) * int64(int32(y)) >> 32)
	r[17] = uint64(bits.RotateLeft32(x, -int(y)))
	r[18] = X>>(y&63) | Y<<(64-y&63)
	r[19] = uint64(x>>(y&31) | y<<(32-y&31))
}
