//go:build ignore

// Arithmetic in 128 bits.
package main

import (
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

func mulMod(a, b, m uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return bits.Rem64(high, low, m)
}

//gpu:kernel
//trial:run block=8 base=[8]any exponent=[8]0..1000 modulus=0x7fffffffffffffe7
func Power(t gpu.Thread, base, exponent []uint64, modulus uint64) {
	i, result := t.GlobalID(), uint64(1)
	for b, e := base[i], exponent[i]; e > 0; b, e = mulMod(b, b, modulus), e>>1 {
		if e&1 == 1 {
			result = mulMod(result, b, modulus)
		}
	}
	base[i] = result
}
