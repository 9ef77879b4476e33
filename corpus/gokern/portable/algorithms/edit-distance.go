//go:build ignore

// Dynamic programming in local rows too large for registers.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=8 a=[20]0..3 b=[39]0..3 distances=[8]
func EditDistance(t gpu.Thread, a, b []byte, distances []int) {
	b = b[t.GlobalID()*4:]
	var previous, row [40]int
	for j := range previous {
		previous[j] = j
	}
	for i, x := range a {
		row[0] = i + 1
		for j, y := range b {
			cost := 1
			if x == y {
				cost = 0
			}
			row[j+1] = min(previous[j]+cost, previous[j+1]+1, row[j]+1)
		}
		previous = row
	}
	distances[t.GlobalID()] = previous[len(b)]
}
