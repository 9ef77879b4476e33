//go:build ignore

// Counts in shared memory, merged with atomics.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=3 block=32 data=[500]0..255 counts=[16]
func Histogram(t gpu.Thread, data []byte, counts []uint32) {
	bins := gpu.Shared[[16]uint32](t)
	for i := t.GlobalID(); i < len(data); i += t.GlobalSize() {
		gpu.AtomicAdd(&bins[data[i]>>4], 1)
	}
	t.Barrier()
	if me := t.ThreadIdx().X; me < len(bins) {
		gpu.AtomicAdd(&counts[me], bins[me])
	}
}
