package asm

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// The original reads numbers with the C library, which takes the longest prefix
// that is a number, and gives 0 if there is none.

func cutSign(text string) (rest string, negative bool) {
	text = strings.TrimLeft(text, " \t\n\v\f\r")
	if c := charAt(text, 0); c == '-' || c == '+' {
		return text[1:], c == '-'
	}
	return text, false
}

func digitCount(text string, from int) int {
	n := from
	for isDigit(charAt(text, n)) {
		n++
	}
	return n - from
}

// atol stops at the ends of the range.
func atol(text string) int64 {
	text, negative := cutSign(text)
	digits := text[:digitCount(text, 0)]
	if negative {
		digits = "-" + digits
	}
	value, _ := strconv.ParseInt(digits, 10, 64) // an error comes with the value that C gives
	return value
}

func atof(text string) float64 {
	text, negative := cutSign(text)
	number := decimalPrefix(text)
	value, _ := strconv.ParseFloat(number, 64) // an overflow comes with infinity
	if number == "" || isHex(text) {
		if match := unusualFloats().FindStringSubmatch(text); match != nil {
			number, value = match[0], unusualFloat(match[1], match[2], match[3], match[4])
		}
	}
	if negative && number != "" {
		return math.Float64frombits(math.Float64bits(value) | 1<<63)
	}
	return value
}

func decimalPrefix(text string) string {
	end := digitCount(text, 0)
	if charAt(text, end) == '.' {
		end += 1 + digitCount(text, end+1)
	}
	if end == 0 || text[:end] == "." {
		return ""
	}
	if lower(charAt(text, end)) == 'e' {
		exponent := end + 1
		if c := charAt(text, exponent); c == '-' || c == '+' {
			exponent++
		}
		if n := digitCount(text, exponent); n > 0 {
			end = exponent + n
		}
	}
	return text[:end]
}

var unusualFloats = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+))(p[-+]?\d+)?|(inf)|nan(?:\((0x[\da-f]+|\d+)\))?)`)
})

// unusualFloat reads a hexadecimal float, infinity, or a NaN with its payload.
func unusualFloat(mantissa, exponent, infinity, payload string) float64 {
	const quietNaN, payloadMask = 0x7ff8 << 48, 1<<51 - 1
	switch {
	case infinity != "":
		return math.Inf(1)
	case mantissa == "":
		bits, _ := strconv.ParseUint(payload, 0, 64) // 0 if absent or bad, all ones if too large
		return math.Float64frombits(quietNaN | bits&payloadMask)
	case exponent == "":
		exponent = "p0"
	}
	value, _ := strconv.ParseFloat(mantissa+exponent, 64) // an overflow comes with infinity
	return value
}

// singleBits narrows a NaN as x86 does; Go leaves that open.
func singleBits(value float64) uint32 {
	if !math.IsNaN(value) {
		return math.Float32bits(float32(value))
	}
	bits := math.Float64bits(value)
	return uint32(bits>>63)<<31 | uint32(bits>>29)&(1<<31-1)
}
