//go:build ignore

// Constant strings: indexing, slicing, comparing and ranging.
package main

import (
	"unicode/utf8"

	"github.com/sworn/sworn/port/gpu"
)

const digits = "0123456789abcdef"

//gpu:kernel
//trial:run block=8 text=[16] out=[8]
func Strings(t gpu.Thread, text []byte, out [][3]int32) {
	i := t.GlobalID()
	word := "añ€𝄞\xffz"[i:]
	for at, r := range word {
		out[i][0] += int32(at+1) * r
	}
	switch word[:1] {
	case "a", "\xe2":
		out[i][1] = 1
	}
	if word < "\xb2" {
		out[i][2] = int32(utf8.RuneCountInString(word))
	}
	copy(text[2*i:2*i+2], digits[15-2*i-1:])
}
