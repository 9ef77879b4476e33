//go:build ignore

// The right operand runs only when it is needed.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=8 x=[4]0,2,0,5 calls=[8] out=[8]
func ShortCircuit(t gpu.Thread, x, calls []int32, out []bool) {
	i := t.GlobalID()
	note := func(result bool) bool {
		calls[i] = calls[i]*2 + 1
		return result
	}
	out[i] = i < len(x) && x[i] != 0 && note(10/x[i] > 2) || note(i > 5) && !note(i == 7)
}
