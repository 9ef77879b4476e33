//go:build ignore

// Range over funcs, nested, with break, continue and return.
package main

import (
	"iter"
	"slices"

	"github.com/sworn/sworn/port/gpu"
)

func count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func filter[T any](seq iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for v := range seq {
			if keep(v) && !yield(v) {
				return
			}
		}
	}
}

func find(x []int32, limit int32) (int, int) {
	for i, v := range slices.Backward(x) {
		for j := range filter(count(i), func(j int) bool { return j%2 == 1 }) {
			if x[j] == v {
				break
			}
			if x[j]*v > limit {
				return i, j
			}
		}
	}
	return -1, -1
}

//gpu:kernel
//trial:run block=8 x=[10]1..9 out=[8]
func Iterators(t gpu.Thread, x []int32, out [][2]int) {
	r := &out[t.GlobalID()]
	r[0], r[1] = find(x, int32(t.GlobalID()*11))
}
