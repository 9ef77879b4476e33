package alu

import (
	"math"

	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/ieee"
)

// The host rounds singles and doubles to nearest by itself. For halves these return nil.

// NearestSum returns d = a + b.
func NearestSum(f ieee.Format) Wide { return byFormat(f, addSingle, addDouble) }

// NearestDifference returns d = a - b.
func NearestDifference(f ieee.Format) Wide { return byFormat(f, subSingle, subDouble) }

// NearestProduct returns d = a * b.
func NearestProduct(f ieee.Format) Wide { return byFormat(f, mulSingle, mulDouble) }

// NearestFMA returns d = a*b + c.
func NearestFMA(f ieee.Format) Wide { return byFormat(f, fmaSingle, fmaDouble) }

func byFormat(f ieee.Format, single, double Wide) Wide {
	switch f {
	case ieee.Single:
		return single
	case ieee.Double:
		return double
	}
	return nil
}

func addSingle(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = ieee.Bits32(ieee.Float32(a[i]) + ieee.Float32(b[i]))
	}
}

func subSingle(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = ieee.Bits32(ieee.Float32(a[i]) - ieee.Float32(b[i]))
	}
}

func mulSingle(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = ieee.Bits32(ieee.Float32(a[i]) * ieee.Float32(b[i]))
	}
}

// fmaSingle is d = a*b + c, rounded once to nearest. Rounding the float64 sum
// again is right unless that lies halfway between singles or outside their
// normal range; only those lanes take the long way.
func fmaSingle(d, a, b, c *Lanes) {
	const (
		dropped, halfway  = 1<<29 - 1, 1 << 28
		smallest, largest = 1023 - 126, 1023 + 127 // exponents
	)
	var hard uint32
	_, _, _, _ = d[0], a[0], b[0], c[0] // checks for nil once, not in the loop
	for i := range d {
		sum := float64(ieee.Float32(a[i]))*float64(ieee.Float32(b[i])) + float64(ieee.Float32(c[i]))
		bits := math.Float64bits(sum)
		if bits&dropped == halfway || bits<<1>>53-smallest > largest-smallest && sum != 0 {
			hard |= 1 << i
			continue
		}
		d[i] = uint64(math.Float32bits(float32(sum)))
	}
	for ; hard != 0; hard &= hard - 1 {
		i := engine.FirstLane(hard)
		d[i] = ieee.Single.FMA(a[i], b[i], c[i], ieee.Nearest)
	}
}

// Which NaN the host gives depends on the host, so doubles take the long way to theirs.

func addDouble(d, a, b, _ *Lanes) {
	for i := range d {
		if x := math.Float64frombits(a[i]) + math.Float64frombits(b[i]); !math.IsNaN(x) {
			d[i] = math.Float64bits(x)
		} else {
			d[i] = ieee.Double.Add(a[i], b[i], ieee.Nearest)
		}
	}
}

func subDouble(d, a, b, _ *Lanes) {
	for i := range d {
		if x := math.Float64frombits(a[i]) - math.Float64frombits(b[i]); !math.IsNaN(x) {
			d[i] = math.Float64bits(x)
		} else {
			d[i] = ieee.Double.Sub(a[i], b[i], ieee.Nearest)
		}
	}
}

func mulDouble(d, a, b, _ *Lanes) {
	for i := range d {
		if x := math.Float64frombits(a[i]) * math.Float64frombits(b[i]); !math.IsNaN(x) {
			d[i] = math.Float64bits(x)
		} else {
			d[i] = ieee.Double.Mul(a[i], b[i], ieee.Nearest)
		}
	}
}

func fmaDouble(d, a, b, c *Lanes) {
	for i := range d {
		if x := math.FMA(math.Float64frombits(a[i]), math.Float64frombits(b[i]), math.Float64frombits(c[i])); !math.IsNaN(x) {
			d[i] = math.Float64bits(x)
		} else {
			d[i] = ieee.Double.FMA(a[i], b[i], c[i], ieee.Nearest)
		}
	}
}
