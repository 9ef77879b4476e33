//go:build ignore

// Lengths, capacities, nil, and conversions to arrays.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=6 x=[16]count out=[6]
func Slicing(t gpu.Thread, x, empty []int32, out [][8]int) {
	i := t.GlobalID()
	s := x[i : i+2 : 2*i+4]
	grown, pair := s[1:cap(s)], (*[2]int32)(s)
	var none []int32
	if i%2 == 0 {
		none = x[:0]
	}
	nils := 0
	for _, candidate := range [][]int32{none, empty, empty[:0], x[16:]} {
		if nils *= 2; candidate == nil {
			nils++
		}
	}
	out[i] = [8]int{len(s), cap(s), len(grown), int(grown[len(grown)-1]), int(pair[1]), nils, cap(x[i:]), len(empty)}
}
