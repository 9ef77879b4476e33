//go:build ignore

// Tables that the library's functions fill, and that refer to each other.
package main

import (
	"math"
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

type tap struct {
	on     bool
	weight float64
}

var (
	root   = math.Sqrt(2)
	limit  = float32(math.Inf(1))
	window = makeWindow(6)
	middle = window[2:4]
	grid   = [...][3]int8{{1, 2, 3}, 2: {1: -5}}
	names  = [...]string{"", "one", "three"}
	turn   = 1i * complex(root, 0)
)

func makeWindow(n int) []tap {
	taps := make([]tap, n)
	for i := range taps {
		taps[i] = tap{bits.OnesCount(uint(i)) == 1, math.Floor(100*math.Sin(float64(i))) + math.Pow(2, float64(i))}
	}
	return taps
}

//gpu:kernel
//trial:run block=6 given=[1]7 out=[6]
func Computed(t gpu.Thread, given []tap, out [][4]float64) {
	i := t.GlobalID()
	taps, row := middle, grid[i%3]
	if i > 3 {
		taps = given
	}
	row[0]++
	out[i] = [4]float64{taps[i%len(taps)].weight, imag(turn), float64(row[0] + row[1]), float64(len(max(names[i%3], "p")))}
	if window[i].on {
		out[i][1] = float64(limit)
	}
}
