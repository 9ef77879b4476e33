//go:build ignore

// Types without size, and loops over nothing.
package main

import "github.com/sworn/sworn/port/gpu"

type marker struct{}

func (marker) value() int { return 3 }

//gpu:kernel
//trial:run block=2 marks=[0] out=[2]
func Empty(t gpu.Thread, m marker, none [0]int64, marks []byte, out [][4]int) {
	var many [1000]marker
	var nothing *[3]int
	r := &out[t.GlobalID()]
	for range none {
		r[0] = -1
	}
	for i := range nothing {
		r[0] += i + len(nothing)
	}
	part := many[t.GlobalID():10]
	r[1] = len(part) + cap(part) + copy(part, many[:4]) + part[2].value()
	if m == (marker{}) && none == [0]int64{} && many == many {
		r[2] = len([0]byte(marks)) + len(marks[0:0]) + 1
	}
	r[3] = copy(marks, "text")
}
