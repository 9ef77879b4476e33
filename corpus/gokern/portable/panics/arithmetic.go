//go:build ignore

// Division by zero and a negative shift, also when the result is unused.
package main

import "math/bits"

//gpu:kernel
//trial:run which=0 n=0
//trial:run which=1 n=0
//trial:run which=2 n=-1
//trial:run which=3 n=0
//trial:run which=4 n=0
//trial:run which=0 n=2
func Arithmetic(which, n int, out *int) {
	switch which {
	case 0:
		*out = 7 / n
	case 1:
		*out = int(uint8(which) % uint8(n))
	case 2:
		*out = 1 << n
	case 3:
		_ = which / n
	case 4:
		quotient, _ := bits.Div64(0, 1, uint64(n))
		*out = int(quotient)
	}
}
