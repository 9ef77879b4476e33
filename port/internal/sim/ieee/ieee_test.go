package ieee

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var (
	formats = []Format{Half, Single, Double}
	modes   = []Rounding{Nearest, Down, Up, Zero}
)

// rounded finds the neighbours of an exact, nonzero value by bisection, and so
// shares nothing with Round. compare gives the sign of |exact| - x.
func rounded(f Format, negative bool, compare func(x *big.Rat) int, mode Rounding) uint64 {
	value := func(bits uint64) *big.Rat {
		if bits == f.Infinity() { // as if the exponent went on
			largest := exact(f, bits-1)
			return largest.Add(largest, new(big.Rat).Sub(largest, exact(f, bits-2)))
		}
		return exact(f, bits)
	}
	below, above := uint64(0), f.Infinity()
	for above-below > 1 {
		if middle := (below + above) / 2; compare(value(middle)) >= 0 {
			below = middle
		} else {
			above = middle
		}
	}
	middle := value(below)
	half := compare(middle.Add(middle, value(above)).Quo(middle, big.NewRat(2, 1)))
	result := below
	switch away := mode == Up && !negative || mode == Down && negative; {
	case compare(value(below)) == 0:
	case away, mode == Nearest && (half > 0 || half == 0 && below&1 == 1):
		result = above
	}
	if negative {
		result |= f.Sign()
	}
	return result
}

func exact(f Format, bits uint64) *big.Rat { return new(big.Rat).SetFloat64(f.Value(bits)) }

func roundedRat(f Format, x *big.Rat, mode Rounding) uint64 {
	return rounded(f, x.Sign() < 0, new(big.Rat).Abs(x).Cmp, mode)
}

// operand draws a finite, nonzero value, often extreme, short or close to another.
func operand(random *rand.Rand, f Format, near uint64) uint64 {
	fraction := uint64(1)<<f.fractionBits() - 1
	x := random.Uint64()
	switch random.IntN(6) {
	case 0:
		x &= fraction >> random.IntN(f.fractionBits())
	case 1:
		x = f.Infinity() - 1 - x&fraction
	case 2:
		x = near + x%5 - 2
	case 3:
		x = near&^fraction | x&fraction
	case 4:
		x = f.Round(float64(1+x%64)/8, Nearest)
	}
	return max(1, x&(f.Sign()-1)%f.Infinity()) | f.Sign()*random.Uint64N(2)
}

func TestArithmeticRoundsAsExactArithmeticDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		f, mode := formats[i%3], modes[i/3%4]
		a := operand(random, f, 0)
		b := operand(random, f, a)
		c := operand(random, f, f.Mul(a, b, Nearest))
		x, y, z := exact(f, a), exact(f, b), exact(f, c)
		check := func(name string, got uint64, result *big.Rat) {
			want := f.Sign() * map[bool]uint64{true: 1}[mode == Down]
			if result.Sign() != 0 {
				want = roundedRat(f, result, mode)
			}
			if got != want {
				t.Fatalf("f%d %s(%#x, %#x, %#x) in mode %d = %#x, want %#x", f, name, a, b, c, mode, got, want)
			}
		}
		product := new(big.Rat).Mul(x, y)
		check("Add", f.Add(a, b, mode), new(big.Rat).Add(x, y))
		check("Sub", f.Sub(a, b, mode), new(big.Rat).Sub(x, y))
		check("Mul", f.Mul(a, b, mode), product)
		check("FMA", f.FMA(a, b, c, mode), new(big.Rat).Add(product, z))
		check("Div", f.Div(a, b, mode), new(big.Rat).Quo(x, y))
		wide := operand(random, Double, math.Float64bits(f.Value(a)))
		check("Convert", Convert(f, Double, wide, mode), exact(Double, wide))
		n := random.Uint64()>>random.IntN(64) | 1
		check("FromInteger", f.FromInteger(n, false, mode), new(big.Rat).SetUint64(n))
		check("FromInteger", f.FromInteger(-n, true, mode), new(big.Rat).SetInt64(int64(-n)))
		square := x.Abs(x)
		want := rounded(f, false, func(root *big.Rat) int { return square.Cmp(new(big.Rat).Mul(root, root)) }, mode)
		if got := f.Sqrt(a&^f.Sign(), mode); got != want {
			t.Fatalf("f%d Sqrt(%#x) in mode %d = %#x, want %#x", f, a, mode, got, want)
		}
	}
}

func TestSpecialValues(t *testing.T) {
	const one, inf, nan, minus = 0x3f800000, 0x7f800000, 0x7fffffff, 0x80000000
	for name, c := range map[string]struct{ got, want uint64 }{
		"inf - inf":          {Single.Sub(inf, inf, Nearest), nan},
		"0 * inf":            {Single.Mul(0, inf, Up), nan},
		"inf + 1, down":      {Single.Add(inf, one, Down), inf},
		"1 / -0":             {Single.Div(one, minus, Zero), minus | inf},
		"-0 + -0":            {Single.Add(minus, minus, Nearest), minus},
		"0 + 0, down":        {Single.Add(0, 0, Down), 0},
		"sqrt -0":            {Single.Sqrt(minus, Up), minus},
		"sqrt -1":            {Double.Sqrt(0xbff<<52, Nearest), 0xfff8 << 48},
		"a double's payload": {Double.Add(0x7ff<<52|5, 0, Nearest), 0x7ff8<<48 | 5},
		"min with NaN":       {Single.Min(nan, one), one},
		"min of zeros":       {Single.Min(0, minus), minus},
		"max of zeros":       {Single.Max(minus, 0), 0},
		"saturate NaN":       {Single.Saturate(nan), 0},
		"saturate inf":       {Single.Saturate(inf), one},
		"flush":              {Single.Flush(minus | 1), minus},
		"largest half":       {Convert(Single, Half, 0x7bff, Nearest), 0x477fe000},
		"least half":         {Convert(Single, Half, 0x8001, Nearest), 0xb3800000},
		"NaN to s32":         {ConvertToInteger(Single, nan, 32, true, Zero), 0},
		"NaN to s64":         {ConvertToInteger(Single, nan, 64, true, Zero), 1 << 63},
		"inf to u64":         {ConvertToInteger(Single, inf, 64, false, Zero), math.MaxUint64},
		"-1 to u8":           {ToInteger(-1, 8, false, Nearest), 0},
		"2.5 to s32":         {ToInteger(2.5, 32, true, Nearest), 2},
		"-200 to s8":         {ToInteger(-200, 8, true, Nearest), 1<<64 - 128},
	} {
		if c.got != c.want {
			t.Errorf("%s = %#x, want %#x", name, c.got, c.want)
		}
	}
}
