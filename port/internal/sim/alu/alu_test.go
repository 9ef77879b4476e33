package alu

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/sworn/sworn/port/internal/sim/ieee"
)

func randomLanes(random *rand.Rand) *Lanes {
	var l Lanes
	for i := range l {
		switch x := random.Uint64(); random.IntN(4) {
		case 0:
			l[i] = x%5 - 2
		case 1:
			l[i] = 1<<(x%64) - x>>63
		case 2: // singles near 1 with few bits, whose sums are often halfway
			l[i] = x&0xffffffff_80801801 | 0x3f000000
		default:
			l[i] = x
		}
	}
	return &l
}

func TestFastFloatsAgreeWithExactOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 4000 {
		f := []ieee.Format{ieee.Single, ieee.Double}[i%2]
		a, b, c := randomLanes(random), randomLanes(random), randomLanes(random)
		check := func(name string, fast Wide, slow func(lane int) uint64) {
			d := *a // the result may be a source
			fast(&d, &d, b, c)
			for lane := range d {
				if want := slow(lane); d[lane] != want {
					t.Fatalf("f%d %s(%#x, %#x, %#x) = %#x, want %#x", f, name, a[lane], b[lane], c[lane], d[lane], want)
				}
			}
		}
		check("sum", NearestSum(f), func(i int) uint64 { return f.Add(a[i], b[i], ieee.Nearest) })
		check("difference", NearestDifference(f), func(i int) uint64 { return f.Sub(a[i], b[i], ieee.Nearest) })
		check("product", NearestProduct(f), func(i int) uint64 { return f.Mul(a[i], b[i], ieee.Nearest) })
		check("FMA", NearestFMA(f), func(i int) uint64 { return f.FMA(a[i], b[i], c[i], ieee.Nearest) })
	}
}

func TestFMADoesNotRoundTwice(t *testing.T) {
	var a, c, d Lanes
	a.Fill(0x3f800800) // 1 + 2^-12, whose square lies halfway between singles
	c.Fill(0x00800000) // far too small for a double to keep
	if NearestFMA(ieee.Single)(&d, &a, &a, &c); d[0] != 0x3f801001 {
		t.Errorf("got %#x, want the upper neighbour", d[0])
	}
}

func integer(t Int, x uint64) *big.Int {
	size := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits))
	n := new(big.Int).SetUint64(x)
	if n.Mod(n, size); t.Signed && n.Bit(t.Bits-1) == 1 {
		n.Sub(n, size)
	}
	return n
}

func low(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

func TestIntegersAgreeWithBigOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 600 {
		n, a, b := Int{16 << (i % 3), i%2 == 0}, randomLanes(random), randomLanes(random)
		relation := Relation(i / 6 % 8)
		var compared Lanes
		relation.CompareInts(n)(&compared, a, b, nil)
		for lane := range a {
			x, y := integer(n, a[lane]), integer(n, b[lane])
			check := func(name string, got uint64, want *big.Int) {
				if integer(n, got).Cmp(integer(n, low(want))) != 0 {
					t.Fatalf("%+v %s(%v, %v) = %#x, want %v", n, name, x, y, got, want)
				}
			}
			z := new(big.Int)
			check("MulHigh", n.MulHigh(a[lane], b[lane]), z.Rsh(z.Mul(x, y), uint(n.Bits)))
			check("AbsDiff", n.AbsDiff(a[lane], b[lane]), z.Abs(z.Sub(x, y)))
			check("ShiftRight", n.ShiftRight(a[lane], uint32(b[lane]%70)), z.Rsh(x, uint(b[lane]%70)))
			check("CompareInts", compared[lane], z.SetUint64(uint64(relation>>(x.Cmp(y)+1)&1)))
			if y.Sign() != 0 {
				check("Quotient", n.Quotient(a[lane], b[lane], 0), z.Quo(x, y))
				check("Remainder", n.Remainder(a[lane], b[lane], 0), z.Rem(x, y))
			}
		}
	}
}

func TestBallotTakesOnlyLowBits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		l, want := randomLanes(random), uint32(0)
		for lane, x := range l {
			want |= uint32(x&1) << lane
		}
		if got := Ballot(l); got != want {
			t.Fatalf("got %#x, want %#x", got, want)
		}
	}
}
