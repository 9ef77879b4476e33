package asm

import (
	"math"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
)

const shortMax = 1<<20 - 1

func isHex(text string) bool { return len(text) > 2 && text[0] == '0' && lower(text[1]) == 'x' }

func hexDigit(c byte) (value uint32, ok bool) {
	if isDigit(c) {
		return uint32(c - '0'), true
	}
	c = lower(c)
	return uint32(c - 'a' + 10), 'a' <= c && c <= 'f'
}

// hex reads at most eight digits. Quirk loose-operands: further ones are ignored.
func (a *assembler) hex(text string) (value uint32) {
	if _, ok := hexDigit(charAt(text, 2)); !ok || !isHex(text) {
		a.failf("%s is not a hexadecimal number; write one such as 0x1f", quote(text))
	}
	for i := 2; i < len("0x12345678"); i++ {
		digit, ok := hexDigit(charAt(text, i))
		if !ok {
			break
		}
		value = value<<4 | digit
	}
	return value
}

func (a *assembler) signedHex(text string) uint32 {
	text, negative := strings.CutPrefix(text, "-")
	value := a.hex(text)
	if !negative {
		return value
	}
	if value > 1<<31 {
		a.failf("-%#x does not fit in 32 bits; write at least -0x80000000", value)
	}
	return -value
}

// binary reads up to 32 digits, the lowest first.
func (a *assembler) binary(text string) (value uint32) {
	digits := strings.TrimPrefix(text, "b")
	count := len(digits) - len(strings.TrimLeft(digits, "01"))
	if count == 0 || count > 32 {
		a.failf("%s is not a binary number; write up to 32 digits with the lowest first, or 0x1f", quote(text))
	}
	for i := range count {
		value |= uint32(digits[i]-'0') << i
	}
	return value
}

// decimal has the quirk words-are-zero: text that is no number is 0.
func (a *assembler) decimal(text string) uint32 {
	value := int32(atol(text))
	a.warnOfExtremes(value == 0, value == math.MaxInt32 || value == math.MinInt32)
	return uint32(value)
}

func (a *assembler) warnOfExtremes(isZero, isLimit bool) {
	if isZero {
		a.warn("this reads as zero; if that is meant, write 0x0 or RZ")
	} else if isLimit {
		a.warn("this number may have overflowed; write it in hexadecimal")
	}
}

func (a *assembler) integer(text string) uint32 {
	if isHex(text) {
		return a.hex(text)
	}
	return a.decimal(text)
}

func (a *assembler) atMost(value uint32, bits sass.Bits) uint32 {
	if uint64(value) > bits.Max() {
		a.failf("%#x does not fit in %d bits; write at most %#x", value, bits.Width(), bits.Max())
	}
	return value
}

// isHalf reports whether c asks for the high or the low half of 64 bits.
func isHalf(c byte) bool { return c == 'H' || c == 'L' }

func half(which byte, value uint64) uint32 {
	if which == 'H' {
		return uint32(value >> 32)
	}
	return uint32(value)
}

// float reads F1.5, or a half of a double as FH1.5 or FL1.5.
func (a *assembler) float(text string) uint32 {
	which := charAt(text, 1)
	if len(text) < 2 || isHalf(which) && len(text) < 3 {
		a.failf("%s has no number; write one such as F1.5", quote(text))
	}
	if isHalf(which) {
		value := atof(text[2:])
		a.warnOfExtremes(value == 0, math.IsInf(value, 0))
		return half(which, math.Float64bits(value))
	}
	bits := singleBits(atof(text[1:]))
	value := float64(math.Float32frombits(bits))
	a.warnOfExtremes(value == 0, math.IsInf(value, 0))
	return bits
}

// word32 reads any number but a negative hexadecimal one.
func (a *assembler) word32(text string) uint32 {
	switch {
	case text[0] == 'F':
		return a.float(text)
	case isHalf(text[0]):
		value := atol(text[1:])
		a.warnOfExtremes(value == 0, value == math.MaxInt64 || value == math.MinInt64)
		return half(text[0], uint64(value))
	}
	return a.integer(text)
}

func (a *assembler) longNumber(text string) uint32 {
	if text[0] == '-' && isHex(text[1:]) {
		return a.signedHex(text)
	}
	return a.word32(text)
}

// shortHex also takes a negative number written with all 32 bits.
func (a *assembler) shortHex(text string) uint32 {
	const lowest = 0xfff80000
	value := a.hex(text)
	if value >= lowest {
		return value & shortMax
	}
	return a.short(value)
}

func (a *assembler) shortDecimal(text string) uint32 {
	a.refuseHalf(charAt(text, 0))
	return a.short(a.decimal(text))
}

// shortFloat has the quirk short-float: it is the top of a single, also where
// the instruction wants a double.
func (a *assembler) shortFloat(text string) uint32 {
	a.refuseHalf(charAt(text, 1))
	return a.float(text) >> 12
}

func (a *assembler) short(value uint32) uint32 {
	if value > shortMax {
		a.failf("%#x does not fit in 20 bits; use MOV32I, or write a small negative number as 0xffffffff", value)
	}
	return value
}

func (a *assembler) refuseHalf(c byte) {
	if isHalf(c) {
		a.failf("half of a 64-bit number does not fit in 20 bits; use MOV32I")
	}
}
