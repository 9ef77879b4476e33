//go:build ignore

// Each path of calls has its own variable, which starts as zero in every block.
package main

import "github.com/sworn/sworn/port/gpu"

type tally struct {
	seen  [3]bool
	total int64
}

func blockSum(t gpu.Thread, v int64) int64 {
	s := gpu.Shared[tally](t)
	gpu.AtomicAdd(&s.total, v)
	if me := t.ThreadIdx().X; me < 2 {
		s.seen[me] = true
	}
	t.Barrier()
	if s.seen != [3]bool{true, true} {
		return -1
	}
	return s.total
}

//gpu:kernel
//trial:run grid=3 block=5 x=[15]count
func TwoSums(t gpu.Thread, x []int64) {
	v := x[t.GlobalID()]
	x[t.GlobalID()] = blockSum(t, v)*1000 + blockSum(t, v*v)
}
