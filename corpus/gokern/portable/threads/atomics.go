//go:build ignore

// Every atomic operation, with results that do not depend on the order.
package main

import "github.com/sworn/sworn/port/gpu"

type totals struct {
	low, high            int32
	unsignedLow, winners uint32
	and, or, xor         uint64
	wideLow, swapped     int64
	lock                 int
	narrow               float32
	wide                 float64
}

//gpu:kernel
//trial:run grid=2 block=32 x=[64]any r=1000,0,1000,0,-1,0,0,0,0,0,0,0
func Atomics(t gpu.Thread, x []int64, r *totals) {
	v := x[t.GlobalID()]
	gpu.AtomicMin(&r.low, int32(v))
	gpu.AtomicMax(&r.high, int32(v))
	gpu.AtomicMin(&r.unsignedLow, uint32(v)|4)
	gpu.AtomicAnd(&r.and, uint64(v)|0xff00ff00ff00)
	gpu.AtomicOr(&r.or, uint64(v)&0x0f0f0f0f0f0f)
	gpu.AtomicXor(&r.xor, uint64(v))
	gpu.AtomicMin(&r.wideLow, v/2)
	gpu.AtomicAdd(&r.narrow, float32(int8(v)))
	gpu.AtomicAdd(&r.wide, float64(int32(v)))
	if gpu.AtomicCAS(&r.lock, 0, 1<<40) == 0 {
		gpu.AtomicAdd(&r.winners, 1)
	}
	if gpu.AtomicSwap(&r.swapped, -9) == 0 {
		gpu.AtomicAdd(&r.winners, 10)
	}
}
