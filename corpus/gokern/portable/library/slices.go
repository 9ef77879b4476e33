//go:build ignore

// Generic code of the standard library.
package main

import (
	"cmp"
	"slices"
	"sort"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=8 x=[64]0..9 sorted=[10]count out=[8]
func Slices(t gpu.Thread, x, sorted []int16, out [][5]int) {
	mine := x[t.GlobalID()*8:][:8]
	slices.Reverse(mine)
	place, _ := slices.BinarySearch(sorted, mine[0])
	out[t.GlobalID()] = [...]int{
		place, slices.Index(mine, 3), int(slices.Max(mine)), cmp.Compare(mine[1], mine[2]),
		sort.Search(len(sorted), func(i int) bool { return sorted[i] > mine[3] }),
	}
}
