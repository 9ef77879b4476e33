//go:build ignore

// Arrays are copied by assignment, calls and range.
package main

import "github.com/sworn/sworn/port/gpu"

func bump(a [48]int32, i int) [48]int32 {
	a[i] += 100
	return a
}

//gpu:kernel
//trial:run block=4 x=[48]count out=[4]
func Arrays(t gpu.Thread, x []int32, out [][5]int32) {
	i, a := t.GlobalID(), [48]int32(x)
	b := bump(a, i)
	for range i {
		a, b = bump(b, 47), a
	}
	var byValue, byPointer int32
	for j, v := range a {
		a[(j+1)%48]++
		byValue += v
	}
	for j, v := range &b {
		b[(j+1)%48]++
		byPointer += v
	}
	out[i] = [5]int32{a[i], b[i], a[47] - b[47], byValue, byPointer}
}
