package ieee

import (
	"math"
	"math/big"
)

// finish rounds an exact result, given the nearest float64 and the sign of exact - nearest.
func (f Format) finish(nearest, residue float64, mode Rounding) uint64 {
	if residue == 0 || math.IsNaN(residue) {
		return f.Round(nearest, mode)
	}
	var step bool
	switch {
	case f != Double:
		step = math.Float64bits(nearest)&1 == 0 // round to odd
	case mode == Down:
		step = residue < 0
	case mode == Up:
		step = residue > 0
	case mode == Zero:
		step = nearest != 0 && residue < 0 == (nearest > 0)
	}
	if step {
		nearest = math.Nextafter(nearest, math.Copysign(math.Inf(1), residue))
	}
	return f.Round(nearest, mode)
}

// sumError returns a + b - sum exactly, where sum is the rounded a + b.
func sumError(a, b, sum float64) float64 {
	if math.Abs(a) < math.Abs(b) {
		a, b = b, a
	}
	return b - (sum - a)
}

func finite(values ...float64) bool {
	for _, x := range values {
		if math.IsNaN(x - x) {
			return false
		}
	}
	return true
}

// invalid returns the result of an operation that gave NaN. Doubles pass an operand's payload on.
func (f Format) invalid(operands ...uint64) uint64 {
	for _, x := range operands {
		if f == Double && math.IsNaN(math.Float64frombits(x)) {
			return x | 1<<51
		}
	}
	return f.NaN()
}

// Add returns a + b.
func (f Format) Add(a, b uint64, mode Rounding) uint64 {
	x, y := f.Value(a), f.Value(b)
	if math.IsNaN(x + y) {
		return f.invalid(a, b)
	}
	return f.sum(x, y, mode)
}

// Sub returns a - b.
func (f Format) Sub(a, b uint64, mode Rounding) uint64 {
	if math.IsNaN(f.Value(b)) {
		return f.invalid(a, b)
	}
	return f.Add(a, b^f.Sign(), mode)
}

func (f Format) sum(x, y float64, mode Rounding) uint64 {
	sum := x + y
	if sum == 0 && mode == Down && (math.Signbit(x) || math.Signbit(y)) {
		return f.Sign()
	}
	return f.finish(sum, sumError(x, y, sum), mode)
}

// Mul returns a * b.
func (f Format) Mul(a, b uint64, mode Rounding) uint64 {
	x, y := f.Value(a), f.Value(b)
	switch product := x * y; {
	case math.IsNaN(product):
		return f.invalid(a, b)
	case f != Double || mode == Nearest || !finite(x, y):
		return f.Round(product, mode)
	default:
		return f.finish(product, residue(x, y, 0, product), mode)
	}
}

// FMA returns a*b + c, rounded once.
func (f Format) FMA(a, b, c uint64, mode Rounding) uint64 {
	x, y, z := f.Value(a), f.Value(b), f.Value(c)
	switch fused := math.FMA(x, y, z); {
	case math.IsNaN(fused):
		return f.invalid(a, b, c)
	case f != Double || x == 0 || y == 0:
		return f.sum(x*y, z, mode) // the product is exact
	case mode == Nearest || !finite(x, y, z):
		return f.Round(fused, mode)
	default:
		sign := residue(x, y, z, fused)
		if fused == 0 && sign == 0 && mode == Down {
			return f.Sign()
		}
		return f.finish(fused, sign, mode)
	}
}

// Div returns a / b.
func (f Format) Div(a, b uint64, mode Rounding) uint64 {
	x, y := f.Value(a), f.Value(b)
	switch quotient := x / y; {
	case math.IsNaN(quotient):
		return f.invalid(a, b)
	case mode == Nearest || y == 0 || !finite(x, y): // rounding twice is harmless for / and sqrt
		return f.Round(quotient, mode)
	case math.IsInf(quotient, 0):
		return f.finish(quotient, -quotient, mode)
	default:
		return f.finish(quotient, residue(-quotient, y, x, 0)*math.Copysign(1, y), mode)
	}
}

// Sqrt returns the square root of a.
func (f Format) Sqrt(a uint64, mode Rounding) uint64 {
	x := f.Value(a)
	switch root := math.Sqrt(x); {
	case math.IsNaN(root):
		return f.invalid(a)
	case mode == Nearest || !finite(x):
		return f.Round(root, mode)
	default:
		return f.finish(root, residue(-root, root, x, 0), mode)
	}
}

// residue returns a number with the sign of x*y + z - r. Only r may be infinite.
func residue(x, y, z, r float64) float64 {
	if math.IsInf(r, 0) {
		return -r
	}
	if z == 0 || r == 0 {
		// The hardware's FMA keeps the sign, unless the difference underflows.
		if difference := math.FMA(x, y, z-r); difference != 0 || math.Abs(x*y) > 0x1p-900 {
			return difference
		}
	}
	const spanOfProducts = 4400 // bits between the largest and the smallest product of doubles
	exact := new(big.Float).SetPrec(spanOfProducts).Mul(big.NewFloat(x), big.NewFloat(y))
	return float64(exact.Add(exact, big.NewFloat(z)).Sub(exact, big.NewFloat(r)).Sign())
}

// Min returns the smaller of a and b, or the one that is not NaN. -0 is below +0.
func (f Format) Min(a, b uint64) uint64 { return f.choose(a, b, math.Min) }

// Max returns the larger of a and b, or the one that is not NaN.
func (f Format) Max(a, b uint64) uint64 { return f.choose(a, b, math.Max) }

func (f Format) choose(a, b uint64, pick func(x, y float64) float64) uint64 {
	x, y := f.Value(a), f.Value(b)
	switch {
	case math.IsNaN(x) && math.IsNaN(y):
		return f.invalid(b)
	case math.IsNaN(x):
		x = y
	case math.IsNaN(y):
		y = x
	}
	return f.Round(pick(x, y), Nearest)
}

// Bits32 returns the bits of a single-precision result, with the hardware's NaN.
func Bits32(x float32) uint64 {
	if x != x {
		return 0x7fffffff
	}
	return uint64(math.Float32bits(x))
}

// Float32 returns the single in the low bits of x.
func Float32(x uint64) float32 { return math.Float32frombits(uint32(x)) }
