//go:build ignore

// The thread that would end a loop of barriers panics.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=32 divisor=0
//trial:run block=32 divisor=5
func Awaited(t gpu.Thread, divisor int32, out *int32) {
	done := gpu.Shared[bool](t)
	for round := 0; !*done; round++ {
		t.Barrier()
		if t.GlobalID() == 0 && round == 2 {
			*out = 100 / divisor
			*done = true
		}
		t.Barrier()
	}
}
