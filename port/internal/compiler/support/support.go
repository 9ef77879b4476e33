package support

// StringsEqual is a == b.
func StringsEqual(a, b string) bool { return len(a) == len(b) && CompareStrings(a, b) == 0 }

// CompareStrings is negative, zero or positive as a sorts before, with or after b.
func CompareStrings(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

// NextRune is one step of a range over s, from the byte at.
func NextRune(s string, at int) (r rune, next int) {
	const invalid = '\uFFFD'
	if at >= len(s) {
		return 0, at
	}
	first := rune(s[at])
	var size int
	var lowest rune
	switch {
	case first < 0x80:
		return first, at + 1
	case first>>5 == 0b110:
		size, lowest = 2, 0x80
	case first>>4 == 0b1110:
		size, lowest = 3, 0x800
	case first>>3 == 0b11110:
		size, lowest = 4, 0x10000
	default:
		return invalid, at + 1
	}
	r = first & (0x7f >> size)
	for i := at + 1; i < at+size; i++ {
		if i >= len(s) || s[i]>>6 != 0b10 {
			return invalid, at + 1
		}
		r = r<<6 | rune(s[i]&0x3f)
	}
	if r < lowest || r > '\U0010FFFF' || r>>11 == 0xd800>>11 {
		return invalid, at + 1
	}
	return r, at + size
}

// DivideComplex is (a+bi) / (c+di) by Smith's method, with the infinities and
// zeros of C99's Annex G, as Go defines it.
func DivideComplex(a, b, c, d float64) (re, im float64) {
	if max(c, -c) >= max(d, -d) {
		ratio := d / c
		scale := c + float64(ratio*d)
		re, im = (a+float64(b*ratio))/scale, (b-float64(a*ratio))/scale
	} else {
		ratio := c / d
		scale := d + float64(ratio*c)
		re, im = (float64(a*ratio)+b)/scale, (float64(b*ratio)-a)/scale
	}
	if !isNaN(re) || !isNaN(im) {
		return re, im
	}
	var zero float64
	switch {
	case c == 0 && d == 0 && (!isNaN(a) || !isNaN(b)):
		return 1 / c * a, 1 / c * b
	case (isInf(a) || isInf(b)) && isFinite(c) && isFinite(d):
		a, b = direction(a), direction(b)
		return (a*c + b*d) * (1 / zero), (b*c - a*d) * (1 / zero)
	case (isInf(c) || isInf(d)) && isFinite(a) && isFinite(b):
		c, d = direction(c), direction(d)
		return (a*c + b*d) * zero, (b*c - a*d) * zero
	}
	return re, im
}

func isNaN(x float64) bool    { return !(x <= 0 || x > 0) }
func isFinite(x float64) bool { return x*0 == 0 }
func isInf(x float64) bool    { return !isNaN(x) && !isFinite(x) }

// direction is ±1 for an infinity and ±0 for the rest.
func direction(x float64) float64 {
	switch {
	case isInf(x):
		return max(-1, min(x, 1))
	case isNaN(x):
		return 0
	}
	return x * 0
}
