//go:build ignore

// Named results, forwarded tuples and variadic calls.
package main

import "github.com/sworn/sworn/port/gpu"

func split(x int32) (quotient, remainder int32, exact bool) {
	if quotient, remainder = x/7, x%7; remainder == 0 {
		exact = true
		return
	}
	return remainder, quotient, false
}

func weigh(a, b int32, negate bool) int32 {
	if negate {
		return -a - b
	}
	return a*100 + b
}

func sum(first int32, rest ...int32) int32 {
	for _, v := range rest {
		first += v
	}
	return first + int32(len(rest))
}

//gpu:kernel
//trial:run block=8 x=[8]0,7,-15,22,49,100 out=[8]
func Results(t gpu.Thread, x []int32, out [][2]int32) {
	v := x[t.GlobalID()]
	_, r, _ := split(v)
	out[t.GlobalID()] = [2]int32{weigh(split(v)), sum(r) + sum(r, v, v) + sum(0, x...)}
}
