//go:build ignore

// Funcs in structs, as generic instances, and from the library.
package main

import (
	"math"
	"math/rand/v2"

	"github.com/sworn/sworn/port/gpu"
)

type stage[T any] struct {
	apply func(T, T) T
	unit  T
}

func (s stage[T]) fold(list []T) T {
	r := s.unit
	for _, v := range list {
		r = s.apply(r, v)
	}
	return r
}

func plus[T ~int32 | ~float64](a, b T) T { return a + b }

type cursor struct{ at, end int }

func (c *cursor) next() bool {
	c.at++
	return c.at < c.end
}

func named() (result int) {
	func() { result += 5 }()
	return result * 2
}

//gpu:kernel
//trial:run block=6 x=[5]-4..4 out=[6]
func Fields(t gpu.Thread, x []float64, out [][3]float64) {
	i := t.GlobalID()
	stages := []stage[float64]{{plus[float64], 0}, {math.Max, math.Inf(-1)}, {math.Copysign, 1}}
	round := math.Floor
	if i > 2 {
		round = math.Ceil
	}
	out[i][0] = round(stages[i%3].fold(x))
	for c := (cursor{i, 5}); c.next(); {
		out[i][1] += x[c.at]
	}
	generator := rand.NewPCG(uint64(i), uint64(named()))
	out[i][2] = float64(generator.Uint64() >> 40)
}
