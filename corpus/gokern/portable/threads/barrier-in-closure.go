//go:build ignore

// Barriers inside an iterator and a closure, with pointers that live across them.
package main

import (
	"iter"

	"github.com/sworn/sworn/port/gpu"
)

func steps(t gpu.Thread, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for step := 1; step < n && yield(step); step *= 2 {
			t.Barrier()
		}
	}
}

//gpu:kernel
//trial:run grid=2 block=4,2 x=[16]count
func add(t gpu.Thread, x []uint16) {
	s, me := gpu.Shared[[8]uint16](t), t.ThreadIdx().Y*4+t.ThreadIdx().X
	var history [4]uint16
	mine, log, wait := &x[t.BlockIdx().X*8+me], history[:], t.Barrier
	s[me] = *mine
	wait()
	for step := range steps(t, 8) {
		other := s[me^step]
		wait()
		s[me] += other
		log[0], log = other, log[1:]
	}
	*mine = s[me]*100 + history[me%3]
}
