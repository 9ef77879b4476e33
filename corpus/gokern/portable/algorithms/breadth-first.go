//go:build ignore

// Rounds of barriers until no thread finds work.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=16 next=[32]0..15 depth=[16]-1
func BreadthFirst(t gpu.Thread, next []uint8, depth []int32) {
	found, me := gpu.Shared[[17]int32](t), t.GlobalID()
	if me == 0 {
		depth[0] = 0
	}
	for level := int32(0); ; level++ {
		reached := false
		t.Barrier()
		for edge, to := range next {
			reached = reached || int(to) == me && depth[edge/2] == level
		}
		t.Barrier()
		if reached && depth[me] < 0 {
			depth[me] = level + 1
			gpu.AtomicAdd(&found[level], 1)
		}
		t.Barrier()
		if found[level] == 0 {
			return
		}
	}
}
