//go:build ignore

// Overflow in every integer type.
package main

import "github.com/sworn/sworn/port/gpu"

type integer interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~uintptr
}

func mix[T integer](a, b int64) (sum int64) {
	x, y := T(a), T(b)
	for _, v := range [...]T{x + y, x - y, x * y, -x, ^x, x &^ y, (x + y) / 2} {
		sum = sum*31 + int64(v)
	}
	if x+1 < x {
		sum++
	}
	return sum
}

//gpu:kernel
//trial:run block=24 a=[24]any b=[24]127,-128,32767,-32768,2147483647,-2147483648,9223372036854775807,-1 out=[24]
func Wrap(t gpu.Thread, a, b []int64, out [][11]int64) {
	x, y := b[t.GlobalID()], a[t.GlobalID()]
	out[t.GlobalID()] = [...]int64{
		mix[int8](x, y), mix[uint8](x, y), mix[int16](x, y), mix[uint16](x, y), mix[int32](x, y), mix[uint32](x, y),
		mix[int64](x, y), mix[uint64](x, y), mix[int](x, y), mix[uint](x, y), mix[uintptr](x, y),
	}
}
