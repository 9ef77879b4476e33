package machine

import (
	"fmt"
	"math"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

// An instruction is being lowered.
type instruction struct {
	*sass.Inst
	*program
	op
	section section
	temps   slot
}

// A refusal is thrown for an instruction that cannot run. It becomes a fault of
// the thread that gets there, so the rest of the kernel stays usable.
type refusal struct {
	kind   engine.FaultKind
	detail string
}

func (in *instruction) refuse(kind engine.FaultKind, format string, args ...any) {
	panic(refusal{kind, fmt.Sprintf(format, args...)})
}

func (p *program) lowerWord(s section, address uint32) (lowered op) {
	inst := p.decode(s, address)
	if inst == nil {
		return failing(engine.Unsupported, "no known instruction has these bits")
	}
	in := &instruction{Inst: inst, program: p, section: s}
	in.guard = predicateOf(&inst.Guard)
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case refusal:
			lowered = failing(thrown.kind, thrown.detail)
			lowered.guard = in.guard
		default:
			panic(thrown)
		}
	}()
	if inst.Stray != 0 {
		in.refuse(engine.Unsupported, "the meaning of bits %#x is not known", inst.Stray)
	}
	lowering(inst.Name)(in)
	if in.Has(sass.Sync) && in.leave == nil {
		in.leave = func(x *executor, p path) { x.arrive(p, syncToken) }
	}
	return in.op
}

// lowering returns the function that lowers a row of the table.
func lowering(name string) func(*instruction) {
	switch name {
	case "IADD", "IADD32I", "ISUB", "ISCADD", "ISCADD32I":
		return lowerAdd
	case "IMUL", "IMUL32I", "IMAD", "IMAD32I":
		return lowerMultiply
	case "ISAD":
		return lowerAbsDiff
	case "IMNMX":
		return lowerIntMinMax
	case "LOP", "LOP32I":
		return lowerLogic
	case "SHL", "SHR":
		return lowerShift
	case "BFE", "BFI", "FLO", "POPC", "PRMT":
		return lowerBits
	case "VADD", "VMNMX", "VABSDIFF", "VSHL", "VSHR":
		return lowerVideo
	case "VABSDIFF4":
		return lowerPackedVideo
	case "FADD", "FADD32I", "DADD":
		return lowerFloatAdd
	case "FMUL", "FMUL32I", "DMUL", "FFMA", "FFMA32I", "DFMA":
		return lowerFloatMultiply
	case "FMNMX", "DMNMX":
		return lowerFloatMinMax
	case "RRO":
		return lowerRangeReduction
	case "MUFU":
		return lowerElementary
	case "F2F", "F2I", "I2F", "I2I":
		return lowerConvert
	case "ISET", "FSET", "DSET", "PSET", "CSET":
		return lowerSet
	case "ISETP", "FSETP", "DSETP", "PSETP", "CSETP":
		return lowerSetPredicate
	case "ICMP", "FCMP", "SEL":
		return lowerSelect
	case "MOV", "MOV32I":
		return func(in *instruction) { in.wide(alu.Move, in.write(&in.Operands[0]), in.read(&in.Operands[1])) }
	case "LEPC":
		return func(in *instruction) { in.wide(alu.Move, in.write(&in.Operands[0]), in.immediate(uint64(in.Address))) }
	case "S2R":
		return lowerSpecial
	case "P2R", "R2P":
		return lowerPredicateWord
	case "VOTE":
		return lowerVote
	case "SHFL":
		return lowerShuffle
	case "LD", "LDU", "LDL", "LDS":
		return lowerLoad
	case "ST", "STL", "STS":
		return lowerStore
	case "LDC":
		return lowerLoadConstant
	case "LDLK", "LDSLK":
		return lowerLock
	case "STUL", "STSUL", "STSCUL":
		return lowerUnlock
	case "ATOM", "RED":
		return lowerAtomic
	case "BRA", "JMP", "BRX":
		return lowerBranch
	case "CAL", "JCAL":
		return lowerCall
	case "SSY", "PBK", "PCNT", "PRET", "PLONGJMP":
		return lowerPrepare
	case "BRK", "CONT", "RET", "LONGJMP", "EXIT":
		return lowerUnwind
	case "BPT":
		return lowerBreakpoint
	case "BAR":
		return lowerBarrier
	case "NOP":
		return func(in *instruction) { in.condition = in.conditionOf(in.Operands[0].Value) }
	case "SCHI", "MEMBAR", "CCTL", "CCTLL", "TEXDEPBAR":
		return func(*instruction) {} // threads take turns, and there is no cache
	case "TEX", "TLD", "SUST", "SUEAU", "SUBFM", "SUCLAMP":
		return func(in *instruction) { in.refuse(engine.Unsupported, "textures and surfaces") }
	}
	return func(in *instruction) { in.refuse(engine.Unsupported, "%s", name) }
}

func (in *instruction) emit(s step) { in.steps = append(in.steps, s) }

// temp returns a register that is free until the end of the instruction.
func (in *instruction) temp() slot {
	in.temps++
	return firstTemp + in.temps - 1
}

func spread(sources []slot) (a, b, c slot) {
	s := [...]slot{zero, zero, zero}
	copy(s[:], sources)
	return s[0], s[1], s[2]
}

// wide emits d = f(sources), and returns d.
func (in *instruction) wide(f alu.Wide, d slot, sources ...slot) slot {
	a, b, c := spread(sources)
	in.emit(func(x *executor, mask uint32) { f.Apply(x.r[d], x.r[a], x.r[b], x.r[c], &x.spare, mask) })
	return d
}

// scalar is wide for an operation on one lane.
func (in *instruction) scalar(f alu.Scalar, d slot, sources ...slot) slot {
	a, b, c := spread(sources)
	in.emit(func(x *executor, mask uint32) { f.Apply(x.r[d], x.r[a], x.r[b], x.r[c], mask) })
	return d
}

func (p *program) bind(f fixed) slot {
	p.fixed = append(p.fixed, f)
	return firstFixed + slot(len(p.fixed)-1)
}

func (p *program) immediate(value uint64) slot {
	s, found := p.immediates[value]
	if !found {
		filled := new(lanes)
		filled.Fill(value)
		s = p.bind(fixed{immediate: filled})
		p.immediates[value] = s
	}
	return s
}

// read returns the slot of a 32-bit operand, without its signs.
func (in *instruction) read(o *sass.Operand) slot {
	switch o.Kind {
	case sass.KindImmediate:
		return in.immediate(uint64(o.Value))
	case sass.KindConstant:
		return in.constant(int(o.Bank), int(o.Value))
	}
	return slot(o.Reg)
}

// readBits is read with the operand's ~ applied.
func (in *instruction) readBits(o *sass.Operand) slot {
	if o.Not {
		return in.wide(alu.Xor, in.temp(), in.read(o), in.immediate(math.MaxUint32))
	}
	return in.read(o)
}

// following returns the nth register after one. Past the last, all are RZ.
func following(register uint8, n int) slot { return min(slot(register)+slot(n), zero) }

// readPair is read for 64 bits.
func (in *instruction) readPair(o *sass.Operand) slot {
	switch o.Kind {
	case sass.KindImmediate:
		return in.read(o)
	case sass.KindConstant:
		if o.Value%8 == 4 { // the upper word alone, which is how NVIDIA stores a short double
			return in.wide(join, in.temp(), zero, in.read(o))
		}
		return in.wide(join, in.temp(), in.read(o), in.constant(int(o.Bank), int(o.Value)+4))
	}
	return in.wide(join, in.temp(), slot(o.Reg), following(o.Reg, 1))
}

func join(d, low, high, _ *lanes) {
	for i := 0; i < len(d)-1; i += 2 {
		d[i], d[i+1] = uint64(uint32(low[i]))|high[i]<<32, uint64(uint32(low[i+1]))|high[i+1]<<32
	}
}

func upperWord(d, a, _, _ *lanes) {
	for i := range d {
		d[i] = a[i] >> 32
	}
}

// writeRegisters returns the slots for a result of count words.
func (in *instruction) writeRegisters(o *sass.Operand, count int) []slot {
	slots := make([]slot, count)
	for i := range slots {
		if slots[i] = following(o.Reg, i); slots[i] == zero {
			slots[i] = sink
		} else {
			in.writes = append(in.writes, written{number: uint8(slots[i])})
		}
	}
	return slots
}

func (in *instruction) write(o *sass.Operand) slot { return in.writeRegisters(o, 1)[0] }

// writePair has compute put 64 bits in a slot, and gives their upper word to the next register.
func (in *instruction) writePair(o *sass.Operand, compute func(d slot)) slot {
	d := in.writeRegisters(o, 2)
	compute(d[0])
	if d[1] != sink {
		in.wide(upperWord, d[1], d[0])
	}
	return d[0]
}

// compute lowers an integer result, with its .CC.
func (in *instruction) compute(f alu.Scalar, sources ...slot) {
	in.setFlags(in.scalar(f, in.write(&in.Operands[0]), sources...))
}

// computeWide is compute for an operation on all lanes.
func (in *instruction) computeWide(f alu.Wide, sources ...slot) {
	in.setFlags(in.wide(f, in.write(&in.Operands[0]), sources...))
}

// word returns the type of an instruction that has .U32.
func (in *instruction) word() alu.Int { return alu.Int{Bits: 32, Signed: in.Has(sass.Signed)} }
