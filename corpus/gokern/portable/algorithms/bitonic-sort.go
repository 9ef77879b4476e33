//go:build ignore

// A sorting network in each block.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2 block=32 keys=[64]any
func Bitonic(t gpu.Thread, keys []int32) {
	s, me := gpu.SharedUninit[[32]int32](t), t.ThreadIdx().X
	s[me] = keys[t.GlobalID()]
	t.Barrier()
	for size := 2; size <= len(s); size <<= 1 {
		for stride := size >> 1; stride > 0; stride >>= 1 {
			if other := me ^ stride; other > me && (s[me] > s[other]) == (me&size == 0) {
				s[me], s[other] = s[other], s[me]
			}
			t.Barrier()
		}
	}
	keys[t.GlobalID()] = s[me]
}
