package machine

import (
	"math"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/ieee"
)

// A predicate is a predicate register as a source.
type predicate struct {
	number uint8
	invert uint32
}

var always = predicate{number: sass.PT}

func predicateOf(o *sass.Operand) predicate { return predicate{o.Reg, -uint32(alu.Bit(o.Not))} }

func (x *executor) holds(p predicate) uint32 { return x.predicates[p.number&sass.PT] ^ p.invert }

func (x *executor) setPredicate(number uint8, value, mask uint32) {
	if number != sass.PT {
		x.predicates[number] = x.predicates[number]&^mask | value&mask
	}
}

func (in *instruction) writePredicate(o *sass.Operand) uint8 {
	if o.Reg != sass.PT {
		in.writes = append(in.writes, written{o.Reg, true})
	}
	return o.Reg
}

// A test returns the lanes for which something is true. Those outside the mask mean nothing.
type test func(x *executor, mask uint32) uint32

// lanesOf returns a slot whose low bit is the outcome of a test.
func (in *instruction) lanesOf(t test) slot {
	d := in.temp()
	in.emit(func(x *executor, mask uint32) {
		outcome, d := uint64(t(x, mask)), x.r[d]
		for lane := range d {
			d[lane] = outcome >> lane
		}
	})
	return d
}

func (in *instruction) predicateLanes(o *sass.Operand) slot {
	p := predicateOf(o)
	if p.number == sass.PT {
		return in.immediate(alu.Bit(!o.Not))
	}
	return in.lanesOf(func(x *executor, _ uint32) uint32 { return x.holds(p) })
}

func combine(logic uint8, a, b uint32) uint32 {
	switch logic {
	case sass.And:
		return a & b
	case sass.Or:
		return a | b
	}
	return a ^ b
}

// comparison returns the operation on the integers or floats that the instruction's name starts with.
func (in *instruction) comparison() alu.Wide {
	relation := alu.Relation(in.Attr(sass.Compare))
	if in.Name[0] == 'I' {
		return relation.CompareInts(in.word())
	}
	return relation.CompareFloats(in.format(), in.Has(sass.FlushZero))
}

// testOf lowers the sources of ISET, FSETP and their kin.
func (in *instruction) testOf(sources []sass.Operand) test {
	var a, b slot
	switch in.Name[0] {
	case 'P':
		p, q, logic := predicateOf(&sources[0]), predicateOf(&sources[1]), in.Attr(sass.Logic)
		return func(x *executor, _ uint32) uint32 { return combine(logic, x.holds(p), x.holds(q)) }
	case 'C':
		condition := in.conditionOf(int64(in.Attr(sass.Compare)))
		if condition == nil {
			return func(_ *executor, mask uint32) uint32 { return mask }
		}
		return func(x *executor, mask uint32) uint32 { return x.meeting(condition, mask) }
	case 'I':
		a, b = in.read(&sources[0]), in.read(&sources[1])
	default:
		a, b = in.readFloat(&sources[0], in.format()), in.readFloat(&sources[1], in.format())
	}
	compare := in.comparison()
	if in.Has(sass.Extended) {
		compare = compareUpperWords(alu.Relation(in.Attr(sass.Compare)), in.word())
	}
	return func(x *executor, _ uint32) uint32 {
		compare(&x.spare, x.r[a], x.r[b], x.r[flags])
		return alu.Ballot(&x.spare)
	}
}

// compareUpperWords ends a comparison that a subtraction of the lower words has begun.
func compareUpperWords(relation alu.Relation, t alu.Int) alu.Wide {
	return func(d, a, b, code *lanes) {
		for i := range d {
			difference := int64(t.Extend(a[i]) - t.Extend(b[i]) - alu.Bit(code[i]&carryBit == 0))
			if difference == 0 && !isZero(code[i]) {
				difference = 1
			}
			d[i] = uint64(relation.Video(difference, 0))
		}
	}
}

func (in *instruction) lastPredicate() predicate {
	return predicateOf(&in.Operands[len(in.Operands)-1])
}

func lowerSetPredicate(in *instruction) {
	t, with, logic := in.testOf(in.Operands[2:]), in.lastPredicate(), in.Attr(sass.Combine)
	p, q := in.writePredicate(&in.Operands[0]), in.writePredicate(&in.Operands[1])
	if in.Name == "PSETP" {
		// No NVIDIA-built code that is known uses this second result. It groups the inputs as
		// asfermi, the only description of it on these chips, orders them: last first.
		a, b, outer := predicateOf(&in.Operands[2]), predicateOf(&in.Operands[3]), in.Attr(sass.Logic)
		in.emit(func(x *executor, mask uint32) {
			first, second := combine(logic, t(x, mask), x.holds(with)), combine(outer, ^combine(logic, x.holds(with), x.holds(b)), x.holds(a))
			x.setPredicate(p, first, mask)
			x.setPredicate(q, second, mask)
		})
		return
	}
	in.emit(func(x *executor, mask uint32) {
		outcome, other := t(x, mask), x.holds(with)
		x.setPredicate(p, combine(logic, outcome, other), mask)
		x.setPredicate(q, combine(logic, ^outcome, other), mask)
	})
}

func lowerSet(in *instruction) {
	t, with, logic := in.testOf(in.Operands[1:]), in.lastPredicate(), in.Attr(sass.Combine)
	truth := uint64(math.MaxUint32)
	if in.Has(sass.FloatTrue) {
		truth = ieee.Single.Round(1, ieee.Nearest)
	}
	outcome := in.lanesOf(func(x *executor, mask uint32) uint32 { return combine(logic, t(x, mask), x.holds(with)) })
	in.computeWide(alu.Select, in.immediate(truth), zero, outcome)
}

func lowerSelect(in *instruction) {
	var takeFirst slot
	if in.Name == "SEL" {
		takeFirst = in.predicateLanes(&in.Operands[3])
	} else {
		takeFirst = in.wide(in.comparison(), in.temp(), in.read(&in.Operands[3]))
	}
	in.computeWide(alu.Select, in.read(&in.Operands[1]), in.read(&in.Operands[2]), takeFirst)
}

// lowerPredicateWord moves the predicates that a mask selects to or from a register's low bits.
func lowerPredicateWord(in *instruction) {
	count := len(in.Operands)
	a, selection, shift := in.read(&in.Operands[count-2]), in.read(&in.Operands[count-1]), 16*in.Attr(sass.High)
	if in.Name == "R2P" {
		in.emit(func(x *executor, mask uint32) {
			for lane := range engine.EachLane(mask) {
				for p := range uint8(sass.PT) {
					x.setPredicate(p, uint32(x.r[a][lane]>>(shift+p)&1)<<lane, uint32(x.r[selection][lane]>>p&1)<<lane)
				}
			}
		})
		return
	}
	d := in.write(&in.Operands[0])
	in.emit(func(x *executor, mask uint32) {
		for lane := range engine.EachLane(mask) {
			var word uint64
			for p := range sass.PT {
				word |= uint64(x.predicates[p]>>lane&1) << p
			}
			selected := x.r[selection][lane] & math.MaxUint16
			x.r[d][lane] = x.r[a][lane]&^(selected<<shift) | word&selected<<shift
		}
	})
}

func lowerVote(in *instruction) {
	d, p, source, mode := in.write(&in.Operands[0]), in.writePredicate(&in.Operands[1]), in.lastPredicate(), in.Attr(sass.Function)
	in.emit(func(x *executor, mask uint32) {
		yes := x.holds(source) & mask
		x.spare.Fill(uint64(yes))
		x.r[d].Merge(&x.spare, mask)
		x.setPredicate(p, -uint32(alu.Bit([...]bool{yes == mask, yes != 0, yes == mask || yes == 0}[mode])), mask)
	})
}

func lowerShuffle(in *instruction) {
	o, mode := in.Operands, alu.ShuffleMode(in.Attr(sass.Function))
	p, d, a, b, c := in.writePredicate(&o[0]), in.write(&o[1]), in.read(&o[2]), in.read(&o[3]), in.read(&o[4])
	in.emit(func(x *executor, mask uint32) {
		var inRange uint32
		for lane := range engine.EachLane(mask) {
			source, ok := mode.Source(lane, x.r[b][lane], x.r[c][lane])
			x.spare[lane], inRange = x.r[a][source], inRange|uint32(alu.Bit(ok))<<lane
		}
		x.r[d].Merge(&x.spare, mask)
		x.setPredicate(p, inRange, mask)
	})
}
