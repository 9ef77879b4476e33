//go:build ignore

// Go's layout in buffers and in a parameter.
package main

import (
	"unsafe"

	"github.com/sworn/sworn/port/gpu"
)

type inner struct {
	flag bool
	wide int64
	tail uint8
}

type padded struct {
	a     int8
	b     float64
	c     uint16
	inner [2]inner
	d     complex64
	end   struct{}
}

//gpu:kernel
//trial:run block=4 before=-3 template=any after=9 items=[4]any
func Padding(t gpu.Thread, before int8, template padded, after uint16, items []padded) {
	p := &items[t.GlobalID()]
	p.a += template.a + before
	p.c = after + uint16(unsafe.Sizeof(*p)+unsafe.Offsetof(p.d))
	p.inner[0], p.inner[1].flag = template.inner[t.GlobalID()%2], !p.inner[0].flag
	p.d = template.d
}
