package machine

import (
	"math"
	"math/bits"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

func lowerAdd(in *instruction) {
	first, second := &in.Operands[1], &in.Operands[2]
	a, negateA, negateB := in.read(first), first.Neg, second.Neg || in.Name == "ISUB"
	if strings.HasPrefix(in.Name, "ISCADD") {
		a = in.wide(alu.ShiftLeft, in.temp(), a, in.read(&in.Operands[3]))
	}
	if in.Has(sass.Function) { // .PO
		negateA, negateB = true, true
	}
	in.sum(a, in.read(second), negateA, negateB)
}

// sum lowers the adder. It subtracts by adding the complement and one, for
// which .X puts the carry. Two minus signs mean "plus one" instead.
func (in *instruction) sum(a, b slot, negateA, negateB bool) {
	d, setsFlags, extended, saturates := in.write(&in.Operands[0]), in.Operands[0].CC, in.Has(sass.Extended), in.Has(sass.Saturate)
	if negateA {
		a, b = b, a
	}
	var complement, carry uint64
	if negateA || negateB {
		complement, carry = math.MaxUint32*alu.Bit(negateA != negateB), 1
	}
	switch plain := !setsFlags && !saturates; {
	case plain && !extended && carry == 0:
		in.wide(alu.Add, d, a, b)
	case plain && !extended && complement != 0:
		in.wide(alu.Sub, d, a, b)
	case plain && extended && carry == 0:
		in.wide(addCarry, d, a, b, flags)
	case !saturates && !extended && carry == 0:
		p := in.program
		in.emit(func(x *executor, mask uint32) {
			if mask == engine.AllLanes && !p.testsConditions {
				addKeepingCarry(x.r[d], x.r[a], x.r[b], x.r[flags])
				return
			}
			addSettingFlags(&x.spare, x.r[a], x.r[b])
			x.r[d].Merge(&x.spare, mask)
			x.r[flags].Merge(&x.spare, mask)
		})
	default:
		code := in.scalar(func(a, b, old uint64) uint64 {
			if !extended {
				return addWords(a, b^complement, carry)
			}
			return addWords(a, b^complement, old>>32&1)
		}, in.temp(), a, b, flags)
		in.scalar(func(code, _, _ uint64) uint64 {
			if saturates && code&overflowBit != 0 {
				return signBit - code>>31&1
			}
			return code
		}, d, code)
		if setsFlags { // after .X, zero means that all words were
			in.scalar(func(code, old, _ uint64) uint64 { return code | alu.Bit(extended && !isZero(old)) }, flags, code, flags)
		}
	}
}

// addWords returns a sum with its carryBit and overflowBit.
func addWords(a, b, carry uint64) uint64 {
	sum := uint64(uint32(a)) + uint64(uint32(b)) + carry
	return sum | (a^sum)&(b^sum)&signBit<<2
}

// addKeepingCarry leaves out the overflow, which only a condition can see.
func addKeepingCarry(d, a, b, code *lanes) {
	for i := 0; i < len(d)-3; i += 4 {
		code[i] = uint64(uint32(a[i])) + uint64(uint32(b[i]))
		code[i+1] = uint64(uint32(a[i+1])) + uint64(uint32(b[i+1]))
		code[i+2] = uint64(uint32(a[i+2])) + uint64(uint32(b[i+2]))
		code[i+3] = uint64(uint32(a[i+3])) + uint64(uint32(b[i+3]))
	}
	*d = *code
}

func addSettingFlags(d, a, b *lanes) {
	for i := range d {
		d[i] = addWords(a[i], b[i], 0)
	}
}

func addCarry(d, a, b, code *lanes) {
	for i := 0; i < len(d)-3; i += 4 {
		d[i] = a[i] + b[i] + code[i]>>32&1
		d[i+1] = a[i+1] + b[i+1] + code[i+1]>>32&1
		d[i+2] = a[i+2] + b[i+2] + code[i+2]>>32&1
		d[i+3] = a[i+3] + b[i+3] + code[i+3]>>32&1
	}
}

func lowerMultiply(in *instruction) {
	a, b, product := in.read(&in.Operands[1]), in.read(&in.Operands[2]), alu.Wide(alu.MulAdd)
	if in.Has(sass.High) {
		left, right := alu.Int{Bits: 32, Signed: in.Attr(sass.Signed)&2 != 0}, alu.Int{Bits: 32, Signed: in.Attr(sass.Signed)&1 != 0}
		product = func(d, a, b, c *lanes) {
			for i := range d {
				d[i] = left.Extend(a[i])*right.Extend(b[i])>>32 + c[i]
			}
		}
	}
	if len(in.Operands) == 3 {
		in.computeWide(product, a, b)
		return
	}
	addend := &in.Operands[3]
	if in.Operands[0].CC || in.Operands[1].Neg || addend.Neg || in.Has(sass.Extended) || in.Has(sass.Saturate) {
		in.sum(in.wide(product, in.temp(), a, b), in.read(addend), in.Operands[1].Neg, addend.Neg)
		return
	}
	in.computeWide(product, a, b, in.read(addend))
}

func lowerAbsDiff(in *instruction) {
	t := in.word()
	difference := in.scalar(func(a, b, _ uint64) uint64 { return t.AbsDiff(a, b) }, in.temp(), in.read(&in.Operands[1]), in.read(&in.Operands[2]))
	in.sum(difference, in.read(&in.Operands[3]), false, false)
}

// lowerIntMinMax also lowers the parts of a longer comparison: the highest
// words leave their order in the condition code for the lower ones.
func lowerIntMinMax(in *instruction) {
	const highest = 3
	t, part := in.word(), in.Attr(sass.Extended)
	a, b := in.read(&in.Operands[1]), in.read(&in.Operands[2])
	order := in.scalar(func(a, b, old uint64) uint64 {
		switch {
		case part != 0 && part != highest && !isZero(old):
			return old
		case t.Less(a, b):
			return signBit
		}
		return alu.Bit(t.Less(b, a))
	}, in.temp(), a, b, flags)
	takeA := in.scalar(func(order, smaller, _ uint64) uint64 { return order>>31 ^ smaller ^ 1 }, in.temp(), order, in.predicateLanes(&in.Operands[3]))
	if in.computeWide(alu.Select, a, b, takeA); part != 0 && in.Operands[0].CC {
		in.wide(alu.Move, flags, order)
	}
}

func lowerLogic(in *instruction) {
	a, b := in.readBits(&in.Operands[1]), in.readBits(&in.Operands[2])
	if in.Attr(sass.Logic) == sass.PassB {
		a = zero
	}
	operation := [...]alu.Wide{alu.And, alu.Or, alu.Xor, alu.Or}[in.Attr(sass.Logic)]
	if !in.Has(sass.Extended) || !in.Operands[0].CC {
		in.computeWide(operation, a, b)
		return
	}
	result := in.wide(operation, in.write(&in.Operands[0]), a, b)
	in.scalar(func(result, old, _ uint64) uint64 { return result&math.MaxUint32 | alu.Bit(!isZero(old)) }, flags, result, flags)
}

func reverseWord(a, _, _ uint64) uint64 { return uint64(bits.Reverse32(uint32(a))) }

// readReversible reads the first source of an instruction that has .BREV.
func (in *instruction) readReversible() slot {
	if in.Has(sass.Reverse) {
		return in.scalar(reverseWord, in.temp(), in.read(&in.Operands[1]))
	}
	return in.read(&in.Operands[1])
}

func lowerShift(in *instruction) {
	if in.Has(sass.Extended) {
		in.refuse(engine.Unsupported, "a shift through the carry")
	}
	t, a, amount := in.word(), in.readReversible(), in.read(&in.Operands[2])
	if in.Has(sass.Wrap) {
		amount = in.wide(alu.And, in.temp(), amount, in.immediate(31))
	}
	if in.Name == "SHL" {
		in.computeWide(alu.ShiftLeft, a, amount)
	} else {
		in.computeWide(t.ShiftRightLanes, a, amount)
	}
}

func lowerBits(in *instruction) {
	t, o := in.word(), in.Operands
	switch in.Name {
	case "BFE":
		in.compute(func(a, span, _ uint64) uint64 { return t.Extract(a, uint8(span), uint8(span>>8)) }, in.readReversible(), in.read(&o[2]))
	case "BFI":
		insert := func(field, span, base uint64) uint64 { return alu.Insert(field, base, uint8(span), uint8(span>>8)) }
		in.compute(insert, in.read(&o[1]), in.read(&o[2]), in.read(&o[3]))
	case "FLO":
		asShift := in.Has(sass.Function)
		in.compute(func(a, _, _ uint64) uint64 { return t.FindLeading(a, asShift) }, in.readBits(&o[1]))
	case "POPC":
		in.compute(func(a, b, _ uint64) uint64 { return uint64(bits.OnesCount32(uint32(a & b))) }, in.readBits(&o[1]), in.readBits(&o[2]))
	case "PRMT":
		mode := alu.PermuteMode(in.Attr(sass.Function))
		in.compute(func(a, selector, b uint64) uint64 { return alu.Permute(a, b, selector, mode) }, in.read(&o[1]), in.read(&o[2]), in.read(&o[3]))
	}
}
