//go:build ignore

// The functions and types of sync/atomic.
package main

import (
	"sync/atomic"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run grid=2 block=32 count=0 flags=0 highest=0
func Counters(t gpu.Thread, count *int64, flags *uint32, highest *int32) {
	atomic.AddInt64(count, int64(t.GlobalID())<<30)
	atomic.OrUint32(flags, 1<<(t.GlobalID()%20))
	for {
		old := atomic.LoadInt32(highest)
		if atomic.CompareAndSwapInt32(highest, old, max(old, int32(t.GlobalID()))) {
			break
		}
	}
	arrived := gpu.Shared[atomic.Int32](t)
	if arrived.Add(1) == 32 {
		atomic.AddInt64(count, 1)
	}
}
