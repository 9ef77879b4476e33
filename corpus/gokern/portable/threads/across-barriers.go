//go:build ignore

// Values and choices that outlast a barrier. Left alone, PoCL loads the value of Rotate
// again after it has changed, and gives the first thread of Break a wrong result.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=8 x=[8]any
func Rotate(t gpu.Thread, x []int64) {
	id := t.GlobalID()
	ring := gpu.Shared[[8]int64](t)
	ring[id] = x[id]
	t.Barrier()
	next := ring[(id+1)&7]
	t.Barrier()
	ring[id] = 0
	t.Barrier()
	x[id] = next + ring[7-id]
}

type record struct {
	flag bool
	n    uint64
	pair [2]float64
}

func choose(first bool, x, y uint64) uint64 {
	if first {
		return x
	}
	return y
}

//gpu:kernel
//trial:run block=8 in=[64]any out=[8]
//trial:run block=8 in=[64]1..99 out=[8]
//trial:run block=8 in=[64]count out=[8]
//trial:run block=8 in=[64]-9..9 out=[8]
func Break(t gpu.Thread, in, out []uint64) {
	id := t.GlobalID()
	mine, common, index := in[id*8], in[4], int(in[id*8+5])
	var r, q record
	var a [40]int
	gpu.Shared[[8]int](t)[id] = index
	for i := range 3 {
		if r == q {
			break
		}
		a[a[index&3]&3] = -min(index, i)
	}
	if common&^uint64(a[mine&3]) != choose(id > index, common, mine) {
		a[1]++
		r.pair[0], q.pair[1] = 1, 2
	}
	for _, v := range a[:] {
		out[id] = out[id]*3 + uint64(v)
	}
}
