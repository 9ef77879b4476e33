//go:build ignore

// A struct of slices as the kernel's receiver.
package main

import "github.com/sworn/sworn/port/gpu"

type Sparse struct {
	starts  []uint8
	scale   float64
	columns []int32
	values  []float64
}

//gpu:kernel
//trial:run block=8 m=[9]0,1,3,3,4,6,7,7,8 x=[9]-1..1 y=[8]
func (m Sparse) Multiply(t gpu.Thread, x, y []float64) {
	row := t.GlobalID()
	for i := m.starts[row]; i < m.starts[row+1]; i++ {
		y[row] += (m.scale + m.values[i]) * x[m.columns[i]]
	}
}
