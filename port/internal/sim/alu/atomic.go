package alu

import "github.com/sworn/sworn/port/internal/sim/engine"

// An AtomicOp is an atomic operation, numbered as in machine code.
type AtomicOp uint8

// The atomic operations.
const (
	AtomicAdd AtomicOp = iota
	AtomicMin
	AtomicMax
	AtomicInc
	AtomicDec
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicExchange
	AtomicCAS
)

// Update returns the operation on integers of a type.
func (op AtomicOp) Update(t Int) engine.Update {
	return func(old, b, c uint64) uint64 {
		switch op {
		case AtomicAdd:
			return old + b
		case AtomicMin:
			return t.Min(old, b)
		case AtomicMax:
			return t.Max(old, b)
		case AtomicInc:
			return (old + 1) * Bit(uint32(old) < uint32(b))
		case AtomicDec:
			if uint32(old) == 0 || uint32(old) > uint32(b) {
				return b
			}
			return old - 1
		case AtomicAnd:
			return old & b
		case AtomicOr:
			return old | b
		case AtomicXor:
			return old ^ b
		case AtomicExchange:
			return b
		}
		if t.Extend(old^b) == 0 {
			return c
		}
		return old
	}
}
