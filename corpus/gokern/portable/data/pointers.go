//go:build ignore

// One pointer that may lead to device, shared, local or no memory.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run block=8 x=[8]count out=[8]
func Pointers(t gpu.Thread, x []int32, out [][4]int32) {
	i, local, shared := t.GlobalID(), int32(50), gpu.Shared[[8]int32](t)
	var p *int32
	handle := &p
	switch i % 4 {
	case 0:
		*handle = &shared[i]
	case 1:
		p = &x[i]
	case 2:
		p = &local
	}
	if p != nil {
		*p += 7
	}
	var first *int32
	if i < 3 {
		first = &shared[0]
	}
	if first != nil && p != &local {
		out[i][3] = 1
	}
	out[i][0], out[i][1], out[i][2] = local, shared[i], x[i]
}
