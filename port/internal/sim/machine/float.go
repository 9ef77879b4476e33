package machine

import (
	"math"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/ieee"
)

// format tells DADD from FADD, and so on.
func (in *instruction) format() ieee.Format {
	if in.Name[0] == 'D' {
		return ieee.Double
	}
	return ieee.Single
}

func (in *instruction) rounding() ieee.Rounding {
	return ieee.Rounding(in.Attr(sass.Round) &^ sass.RoundToIntegral)
}

// readFloat returns the slot of an operand with its signs applied.
func (in *instruction) readFloat(o *sass.Operand, f ieee.Format) (s slot) {
	if f == ieee.Double {
		s = in.readPair(o)
	} else {
		s = in.readPart(o)
	}
	if !o.Abs && !o.Neg {
		return s
	}
	cleared, flipped := f.Sign()*alu.Bit(o.Abs), f.Sign()*alu.Bit(o.Neg)
	return in.wide(func(d, a, _, _ *lanes) {
		for i := range d {
			d[i] = a[i]&^cleared ^ flipped
		}
	}, in.temp(), s)
}

// readFloats reads the operands after the result.
func (in *instruction) readFloats(count int) (sources []slot) {
	for i := range count {
		sources = append(sources, in.readFloat(&in.Operands[1+i], in.format()))
	}
	return sources
}

// writeFloat has compute put a result in a slot, and lowers its .CC.
func (in *instruction) writeFloat(f ieee.Format, compute func(d slot)) {
	if f == ieee.Double {
		in.setFloatFlags(in.writePair(&in.Operands[0], compute), f)
		return
	}
	d := in.write(&in.Operands[0])
	compute(d)
	in.setFloatFlags(d, f)
}

// computeFloat applies .FTZ and .SAT. Without them, and rounding to nearest, it uses fast if there is one.
func (in *instruction) computeFloat(fast alu.Wide, operation alu.Scalar, sources ...slot) {
	f, flush, saturate := in.format(), in.Has(sass.FlushZero) || in.Has(sass.ZeroTimes), in.Has(sass.Saturate)
	in.writeFloat(f, func(d slot) {
		if fast != nil && !flush && !saturate && in.rounding() == ieee.Nearest {
			in.wide(fast, d, sources...)
		} else {
			in.scalar(operation.Finished(f, flush, saturate), d, sources...)
		}
	})
}

func lowerFloatAdd(in *instruction) {
	f, mode := in.format(), in.rounding()
	in.computeFloat(alu.NearestSum(f), func(a, b, _ uint64) uint64 { return f.Add(a, b, mode) }, in.readFloats(2)...)
}

func lowerFloatMultiply(in *instruction) {
	f, mode, sources := in.format(), in.rounding(), in.readFloats(len(in.Operands)-1)
	fast, operation := alu.NearestProduct(f), alu.Scalar(func(a, b, _ uint64) uint64 { return f.Mul(a, b, mode) })
	if len(sources) == 3 {
		in.kernel.Fuses = true
		fast, operation = alu.NearestFMA(f), func(a, b, c uint64) uint64 { return f.FMA(a, b, c, mode) }
	}
	if scale := [8]float64{1, 0.5, 0.25, 0.125, 8, 4, 2}[in.Attr(sass.Scale)]; scale != 1 {
		fast, operation = nil, func(a, b, _ uint64) uint64 { return f.Round(f.Value(a)*f.Value(b)*scale, mode) }
	}
	if plain := operation; in.Has(sass.ZeroTimes) {
		operation = func(a, b, c uint64) uint64 {
			if f.Value(a) == 0 || f.Value(b) == 0 {
				return plain(0, 0, c)
			}
			return plain(a, b, c)
		}
	}
	in.computeFloat(fast, operation, sources...)
}

func lowerFloatMinMax(in *instruction) {
	f, sources, smaller := in.format(), in.readFloats(2), in.predicateLanes(&in.Operands[3])
	choose := alu.Scalar(func(a, b, smaller uint64) uint64 {
		if smaller&1 != 0 {
			return f.Min(a, b)
		}
		return f.Max(a, b)
	})
	if plain := choose; in.Has(sass.FlushZero) {
		choose = func(a, b, smaller uint64) uint64 { return plain(f.Flush(a), f.Flush(b), smaller) }
	}
	in.writeFloat(f, func(d slot) { in.scalar(choose, d, sources[0], sources[1], smaller) })
}

// rotateMagnitude stands for the chip's reduced form of an argument, which is
// fixed-point. This one loses nothing, but is as useless to other instructions,
// so a MUFU that lacks its RRO goes wrong here too.
func rotateMagnitude(a uint64, by int) uint64 {
	magnitude := a & (signBit - 1)
	return a&signBit | (magnitude<<by|magnitude>>(31-by))&(signBit-1)
}

const reducedRotation = 8

func lowerRangeReduction(in *instruction) {
	in.compute(func(a, _, _ uint64) uint64 { return rotateMagnitude(a, reducedRotation) }, in.readFloats(1)...)
}

// lowerElementary gives the nearest result, where the chip's may be off in the last places.
func lowerElementary(in *instruction) {
	const lastReduced, firstUpperWord = 2, 6
	in.kernel.Approximates = true
	number, f := in.Attr(sass.Function), ieee.Single
	function := [...]func(float64) float64{
		math.Cos, math.Sin, math.Exp2, math.Log2, alu.Reciprocal, alu.ReciprocalRoot, alu.Reciprocal, alu.ReciprocalRoot,
	}[number]
	source := in.readFloats(1)[0]
	switch {
	case number >= firstUpperWord:
		in.compute(func(a, _, _ uint64) uint64 { return alu.UpperWord(function, a) }, source)
		return
	case number <= lastReduced:
		source = in.scalar(func(a, _, _ uint64) uint64 { return rotateMagnitude(a, 31-reducedRotation) }, in.temp(), source)
	}
	operation := alu.Scalar(func(a, _, _ uint64) uint64 { return f.Round(function(f.Value(a)), ieee.Nearest) })
	in.compute(operation.Finished(f, true, in.Has(sass.Saturate)), source)
}

// readPart is read for an operand that may name a byte or a half of its word.
func (in *instruction) readPart(o *sass.Operand) slot {
	if o.Part == 0 {
		return in.read(o)
	}
	shift := alu.PartOf(o.Part, false).Shift
	return in.scalar(func(a, _, _ uint64) uint64 { return a & math.MaxUint32 >> shift }, in.temp(), in.read(o))
}

func (in *instruction) numberType(attr sass.Attr, letter byte) alu.Number {
	t := in.Attr(attr)
	n := alu.Number{Int: alu.Int{Bits: 8 << (t & sass.TypeSize), Signed: t&sass.TypeSigned != 0}, Float: letter == 'F'}
	if n.Float && n.Bits == 8 {
		in.refuse(engine.Illegal, "there are no 8-bit floats")
	}
	return n
}

func lowerConvert(in *instruction) {
	c := alu.Conversion{
		To: in.numberType(sass.DestType, in.Name[2]), From: in.numberType(sass.SourceType, in.Name[0]), Rounding: in.rounding(),
		Integral: in.Attr(sass.Round)&sass.RoundToIntegral != 0, Flush: in.Has(sass.FlushZero), Saturate: in.Has(sass.Saturate),
	}
	var source slot
	if c.From.Float {
		source = in.readFloat(&in.Operands[1], ieee.Format(c.From.Bits))
	} else {
		source, c.From.Int = in.readInteger(&in.Operands[1], c.From.Int)
	}
	convert := func(d slot) { in.scalar(c.Scalar(), d, source) }
	switch {
	case c.To.Float:
		in.writeFloat(ieee.Format(c.To.Bits), convert)
	case c.To.Bits == 64:
		in.setFlags(in.writePair(&in.Operands[0], convert))
	default:
		in.compute(c.Scalar(), source)
	}
}

// readInteger applies an operand's signs, and returns a type that holds the outcome.
func (in *instruction) readInteger(o *sass.Operand, t alu.Int) (s slot, as alu.Int) {
	if t.Bits == 64 {
		s = in.readPair(o)
	} else {
		s = in.readPart(o)
	}
	absolute, negate := o.Abs, o.Neg
	if !absolute && !negate {
		return s, t
	}
	return in.scalar(func(a, _, _ uint64) uint64 {
		if a = t.Extend(a); absolute {
			a = t.AbsDiff(a, 0)
		}
		if negate {
			return -a
		}
		return a
	}, in.temp(), s), alu.Int{Bits: 64, Signed: negate}
}
