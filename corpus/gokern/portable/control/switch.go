//go:build ignore

// Every form of switch on values.
package main

import "github.com/sworn/sworn/port/gpu"

type point struct{ x, y int8 }

//gpu:kernel
//trial:run block=16 out=[16]
func Switch(t gpu.Thread, out [][4]int16) {
	n, r := t.GlobalID(), &out[t.GlobalID()]
	switch m := n % 8; m {
	case 0, 5:
		r[0] = 1
		fallthrough
	default:
		r[0] += 10
		fallthrough
	case 3:
		r[0] += 100
	case 7:
		if n > 8 {
			break
		}
		r[0] = -1
	}
	switch x := float32(n) / 2; {
	case x < 1:
	case x < 4, x == 7:
		r[1] = 2
	}
	switch (point{int8(n / 4), int8(n % 4)}) {
	case point{1, 1}, point{2, int8(n - 9)}, point{3, 0}:
		r[2] = 3
	}
	for i, v := range [...]int16{9, 4, 25, 1, 16} {
		switch n {
		case i, 2 * i, 3 * i:
			r[3] += v
		}
	}
}
