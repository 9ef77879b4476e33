//go:build ignore

// One parameter of every kind of number.
package main

type all struct {
	a bool
	b int8
	c uint8
	d int16
	e uint16
	f int32
	g uint64
	h float32
	i float64
	j complex64
	k uintptr
}

//gpu:kernel
//trial:run a=1 b=-5 c=200 d=-300 e=60000 f=-70000 g=-1 h=0.1 i=0.1 j=1,2 k=7 widened=[2]
func Scalars(a bool, b int8, c uint8, none struct{}, d int16, e uint16, f int32, g uint64, h float32, i float64, j complex64, k uintptr, out *all, widened []int) {
	*out = all{a, b, c, d, e, f, g, h, i, j, k}
	widened[0], widened[1] = int(b)*int(c), int(d)*int(e)
}
