//go:build ignore

// Each round of a loop chooses between two closures over its own variable.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=4 x=[4]1..9
func Choose(t gpu.Thread, x []int) {
	id := t.GlobalID()
	for i := 5; i >= 0; i-- {
		step := func(v int) int { return 3*v + i }
		if x[id]%2 == 0 {
			step = func(v int) int { return v/2 - i }
		}
		x[id] = step(x[id])
	}
}
