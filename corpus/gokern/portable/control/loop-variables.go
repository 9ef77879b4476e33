//go:build ignore

// Each round has its own variable, which a closure may change.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=4 out=[4]
func LoopVariables(t gpu.Thread, out [][2]int) {
	r := &out[t.GlobalID()]
	for i := t.GlobalID(); i < 20; i++ {
		skip := func() { i += 2 }
		if i%3 == 0 {
			skip()
		}
		var fresh [3]int
		fresh[i%3] += i
		r[0] += fresh[0] + 2*fresh[1]
		r[1]++
	}
}
