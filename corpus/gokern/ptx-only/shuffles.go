//go:build ignore

// Every shuffle, of 32 and 64 bits.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=32 x=[32]any out=[32]
func Shuffles(t gpu.Thread, x []int64, out [][4]int64) {
	v := x[t.GlobalID()]
	out[t.GlobalID()] = [4]int64{
		gpu.Shuffle(t, v, 40-t.LaneID()), int64(gpu.ShuffleUp(t, int32(v), 3)),
		int64(gpu.ShuffleDown(t, float64(v>>20), 33)), gpu.ShuffleXor(t, v, 5),
	}
}
