//go:build ignore

// Butterflies on complex64 in shared memory.
package main

import (
	"math"
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=8 x=[16]-1..1
func FFT(t gpu.Thread, x []complex64) {
	s, me := gpu.SharedUninit[[16]complex64](t), t.GlobalID()
	for i := me; i < 16; i += 8 {
		s[bits.Reverse8(uint8(i))>>4] = x[i]
	}
	for half := 1; half < 16; half *= 2 {
		t.Barrier()
		sin, cos := math.Sincos(-math.Pi * float64(me%half) / float64(half))
		i := me/half*2*half + me%half
		turned := s[i+half] * complex64(complex(cos, sin))
		s[i], s[i+half] = s[i]+turned, s[i]-turned
	}
	t.Barrier()
	copy(x[2*me:2*me+2], s[2*me:])
}
