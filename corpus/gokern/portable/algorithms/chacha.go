//go:build ignore

// The ChaCha20 block function, on pointers into a local array.
package main

import (
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

func quarter(a, b, c, d *uint32) {
	for _, r := range [2][2]int{{16, 12}, {8, 7}} {
		*a += *b
		*d = bits.RotateLeft32(*d^*a, r[0])
		*c += *d
		*b = bits.RotateLeft32(*b^*c, r[1])
	}
}

//gpu:kernel
//trial:run block=4 key=any out=[4]
func ChaCha(t gpu.Thread, key [8]uint32, out [][16]uint32) {
	start := [16]uint32{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 12: uint32(t.GlobalID())}
	copy(start[4:], key[:])
	x := start
	for round := range 20 {
		for i, d := 0, round&1; i < 4; i++ {
			quarter(&x[i], &x[4+(i+d)%4], &x[8+(i+2*d)%4], &x[12+(i+3*d)%4])
		}
	}
	for i := range x {
		out[t.GlobalID()][i] = x[i] + start[i]
	}
}
