//go:build ignore

// Labelled break and continue, and goto into a loop of two entries.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=12 out=[12]
func Labels(t gpu.Thread, out [][2]int32) {
	n := int32(t.GlobalID())
	var sum int32
rows:
	for i := range int32(6) {
		for j := range int32(6) {
			switch {
			case j > i:
				continue rows
			case i*j > n:
				break rows
			}
			sum += i ^ j
		}
	}
	out[n][0] = sum
	if n%2 == 1 {
		goto odd
	}
even:
	sum += 3
odd:
	if sum *= 2; sum < 200 {
		goto even
	}
	out[n][1] = sum
}
