//go:build ignore

// Every verb, from one thread.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run small=-5 big=-1 x=1234.5678
func Print(t gpu.Thread, small int8, big uint64, x float32) {
	t.Printf("1 plain, 100%%\n")
	t.Printf("2 %d %v %5d|%-5d|%05d %+d\n", small, big, small, small, small, -small)
	t.Printf("3 %x %X %o %#x %c\n", small, big, uint8(small), big>>60, 70+small)
	t.Printf("4 %f %.2f %10.1f %e\n", x, x, float64(x), x)
	t.Printf("5 %t %v %s %6s|\n", small < 0, small > 0, "text", "pad")
}
