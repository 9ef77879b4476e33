//go:build ignore

// Branches on which a whole block agrees, around loops and barriers. PoCL once ran the single
// thread of Once twice, and never left the second loop of Sum.
package main

import "github.com/sworn/sworn/port/gpu"

type entry struct {
	key   [3]byte
	count int32
}

//gpu:kernel
//trial:run k=1 want=0 x=[2]
func Once(k int, want entry, x []entry) {
	x[k].count++
	if k > 0 && x[0] == want {
		x[0].count = 7
	}
}

//gpu:kernel
//trial:run grid=2 block=8 f=[1] m=[2]
//trial:run block=1,4 f=[1] m=[2]
func Sum(t gpu.Thread, f []float64, m []int64) {
	part := gpu.Shared[float64](t)
	gpu.AtomicAdd(part, 0.5)
	gpu.AtomicAdd(&m[1], 1)
	t.Barrier()
	t.Barrier()
	if t.ThreadIdx() == (gpu.Dim3{}) {
		gpu.AtomicAdd(&f[0], *part)
		gpu.AtomicAdd(&m[0], 1)
	}
}
