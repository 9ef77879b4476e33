//go:build ignore

// Copy moves as if through a temporary, and clear zeroes.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=6 x=[72]count counts=[6]
func Overlap(t gpu.Thread, x []int16, counts []int) {
	i := t.GlobalID()
	mine := x[i*12:][:12]
	counts[i] = copy(mine[i:], mine[3:9])
	local := [8]int16{1, 2, 3, 4, 5, 6, 7, 8}
	copy(local[2:], local[i:])
	clear(local[:i/2])
	counts[i] += 10 * copy(mine[9:], local[1:])
}

//gpu:kernel
//trial:run x=[48]count
func Windows(x []int16) {
	*(*[40]int16)(x[3:]) = [40]int16(x)
}
