//go:build ignore

// Package-level variables with slices, pointers, strings and funcs inside.
package main

import "github.com/sworn/sworn/port/gpu"

type entry struct {
	name    string
	weights []float32
	limit   *int16
	apply   func(float32) float32
}

var (
	limits  = [2]int16{10, 20}
	entries = []entry{
		{"half", []float32{1, 2, 3}, &limits[1], func(x float32) float32 { return x / 2 }},
		{"negated", []float32{4}, nil, negate},
	}
	squares []int
	scale   = 1.5
)

func negate(x float32) float32 { return -x }

func init() {
	for i := range 8 {
		squares = append(squares, i*i)
	}
}

//gpu:kernel
//trial:run block=8 out=[8]
func Tables(t gpu.Thread, out [][3]float32) {
	i := t.GlobalID()
	e := entries[i%2]
	out[i] = [3]float32{e.apply(e.weights[i%len(e.weights)]), float32(e.name[i%4]), float32(float64(squares[i]) * scale)}
	if e.limit != nil {
		out[i][1] += float32(*e.limit)
	}
}
