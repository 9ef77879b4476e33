package machine

import (
	"math"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/ieee"
)

// The condition code is a word that gives the zero and sign flags, and these.
const (
	signBit     = 1 << 31
	carryBit    = 1 << 32
	overflowBit = 1 << 33
	nanBit      = 1 << 34 // sets both zero and sign
)

// setFlags lowers .CC for an integer result that has no carry.
func (in *instruction) setFlags(result slot) {
	if in.Operands[0].CC {
		in.wide(alu.And, flags, result, in.immediate(math.MaxUint32))
	}
}

func (in *instruction) setFloatFlags(result slot, f ieee.Format) {
	if !in.Operands[0].CC {
		return
	}
	in.scalar(func(a, _, _ uint64) uint64 {
		switch x := f.Value(a); {
		case x < 0:
			return signBit
		case x >= 0:
			return alu.Bit(x > 0)
		}
		return nanBit
	}, flags, result)
}

func isZero(code uint64) bool { return uint32(code) == 0 }

// conditionOf returns the test of a numbered condition, or nil if it always holds.
func (in *instruction) conditionOf(number int64) func(code uint64) bool {
	const firstGraphics, lastGraphics = 24, 29
	if number == sass.Always {
		return nil
	}
	if number >= firstGraphics && number <= lastGraphics {
		in.refuse(engine.Unsupported, "a condition of the graphics pipeline")
	}
	in.testsConditions = true
	return func(code uint64) bool {
		z, s, c, o := isZero(code), code&(signBit|nanBit) != 0, code&carryBit != 0, code&overflowBit != 0
		return [...]bool{
			false, (s && !z) != o, z && !s, s != (z || o), !z && s == o, !z, s == o, !z || !s, // F LT EQ LE GT NE GE NUM
			z && s, s != o, z, z || s != o, s == (z || o), !z || s, (!s || z) != o, true, // NAN LTU EQU LEU GTU NEU GEU T
			!o, !c, !s, z || !c, c && !z, s, c, o, // OFF LO SFF LS HI SFT HS OFT
			lastGraphics + 1: s || z, !s && !z, // RLE RGT
		}[number]
	}
}

// meeting returns the masked lanes whose condition code passes a test.
func (x *executor) meeting(condition func(code uint64) bool, mask uint32) uint32 {
	for lane := range engine.EachLane(mask) {
		if !condition(x.r[flags][lane]) {
			mask &^= 1 << lane
		}
	}
	return mask
}
