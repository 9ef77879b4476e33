package ir

import "math"

// Compute gives the result, of type t, of an arithmetic op whose first argument has
// the type from. Values are zero-extended bits. What LLVM leaves undefined is
// arbitrary here too, but never a Go panic.
func Compute(op Op, t, from Type, args [3]uint64) uint64 {
	if from.IsFloat() && op != Bitcast && op != Freeze {
		return truncate(computeFloat(op, t, toFloat(args[0], from), toFloat(args[1], from)), t)
	}
	return truncate(computeInt(op, t, from, args), t)
}

func computeInt(op Op, t, from Type, args [3]uint64) uint64 {
	x, y := args[0], args[1]
	sx, sy := signExtend(x, from), signExtend(y, from)
	if SDiv <= op && op <= URem && y == 0 {
		return 0
	}
	switch op {
	case Add, PtrAdd:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case SDiv:
		return uint64(sx / sy)
	case UDiv:
		return x / y
	case SRem:
		return uint64(sx % sy)
	case URem:
		return x % y
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << y
	case LShr:
		return x >> y
	case AShr:
		return uint64(sx >> y)
	case Eq:
		return bit(x == y)
	case Ne:
		return bit(x != y)
	case SLt:
		return bit(sx < sy)
	case SLe:
		return bit(sx <= sy)
	case ULt:
		return bit(x < y)
	case ULe:
		return bit(x <= y)
	case Select:
		return args[2-x]
	case SExt:
		return uint64(sx)
	case SIToFP:
		return intToBits(sx, t)
	case UIToFP:
		return intToBits(x, t)
	}
	return x // the conversions that keep the low bits
}

// computeFloat works in float64. That is exact for float32 too: with over twice
// the digits, rounding a second time changes nothing.
func computeFloat(op Op, t Type, x, y float64) uint64 {
	switch op {
	case FAdd:
		x += y
	case FSub:
		x -= y
	case FMul:
		x *= y
	case FDiv:
		x /= y
	case FNeg:
		x = -x
	case FEq:
		return bit(x == y)
	case FNe:
		return bit(x != y)
	case FLt:
		return bit(x < y)
	case FLe:
		return bit(x <= y)
	case FPToSI:
		return uint64(int64(x))
	case FPToUI:
		return uint64(x)
	}
	return fromFloat(x, t)
}

func intToBits[T int64 | uint64](n T, t Type) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(n)))
	}
	return math.Float64bits(float64(n))
}

func toFloat(bits uint64, t Type) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func truncate(bits uint64, t Type) uint64 { return bits & (math.MaxUint64 >> (64 - t.Bits())) }

func signExtend(bits uint64, t Type) int64 {
	unused := 64 - t.Bits()
	return int64(bits) << unused >> unused
}

func bit(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}
