//go:build ignore

// Structs too large for registers: results, receivers, captures and parameters.
package main

import "github.com/sworn/sworn/port/gpu"

type matrix struct {
	cells [6][6]int32
	dirty bool
}

func (m matrix) trace() (sum int32) {
	for i, row := range m.cells {
		sum += row[i]
	}
	return sum
}

func (m matrix) times(n matrix) (r matrix) {
	if n.dirty {
		return m
	}
	for i := range 36 {
		for k := range 6 {
			r.cells[i/6][i%6] += m.cells[i/6][k] * n.cells[k][i%6]
		}
	}
	return r
}

func both(m matrix) (matrix, matrix) { return m.times(m), m }

//gpu:kernel
//trial:run block=4 seed=-2..2 all=[4]-2..2 out=[4]
func Large(t gpu.Thread, seed matrix, all []matrix, out [][4]int32) {
	i := t.GlobalID()
	seed.dirty, seed.cells[i][i] = false, 9
	before, a, b := seed.trace, seed, all[i]
	for range i {
		a, b = both(b.times(a))
	}
	seed.cells[0][0]++
	all[i] = a
	out[i] = [4]int32{before(), seed.trace(), b.trace(), a.times(b).cells[i][5-i]}
}
