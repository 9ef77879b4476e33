//go:build ignore

// Floats as integers and back, also through unsafe.
package main

import (
	"math"
	"unsafe"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=16 x=[16]0.01..100 words=[16]
func InverseRoot(t gpu.Thread, x []float32, words []uint64) {
	v := &x[t.GlobalID()]
	guess := math.Float32frombits(0x5f3759df - *(*uint32)(unsafe.Pointer(v))>>1)
	*v = guess * (1.5 - *v/2*guess*guess)
	words[t.GlobalID()] = math.Float64bits(math.Copysign(float64(*v), -1))
}
