//go:build ignore

// Counting, reversing and carrying.
package main

import (
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

//gpu:kernel
//trial:run block=24 x=[24]any counts=[24] words=[24]
func Bits(t gpu.Thread, x []uint64, counts [][8]int8, words [][6]uint64) {
	i := t.GlobalID()
	v, w := x[i], x[(i+1)%len(x)]
	for j, n := range [...]int{
		bits.OnesCount64(v), bits.OnesCount8(uint8(v)), bits.LeadingZeros64(v), bits.LeadingZeros16(uint16(v)),
		bits.TrailingZeros(uint(v)), bits.TrailingZeros8(uint8(v)), bits.TrailingZeros32(uint32(v)), bits.Len32(uint32(v)),
	} {
		counts[i][j] = int8(n)
	}
	sum, carry := bits.Add64(v, w, 1)
	difference, borrow := bits.Sub32(uint32(v), uint32(w), 0)
	words[i] = [...]uint64{bits.Reverse64(v), bits.ReverseBytes64(v), bits.RotateLeft64(v, int(w)), sum, carry, uint64(difference + borrow)}
}
