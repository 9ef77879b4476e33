//go:build ignore

// Every form of for.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=8 x=[5]count out=[8]
func Loops(t gpu.Thread, x []int, out [][7]int) {
	n, r := t.GlobalID(), &out[t.GlobalID()]
	for i, j := 0, n; i < j; i, j = i+1, j-1 {
		r[0] += i * j
	}
	for m := n + 1; m != 1; r[1]++ {
		if m%2 == 0 {
			m /= 2
			continue
		}
		m = 3*m + 1
	}
	for r[2] < n*n {
		r[2] += 5
	}
	for {
		if r[3]++; r[3] > n {
			break
		}
	}
	for i := range uint8(n) {
		r[4] += int(i - 1)
	}
	var last int
	for last, r[5] = range x[:n%6] {
	}
	for range n - 3 {
		r[6] += last
	}
}
