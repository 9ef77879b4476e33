package machine

import (
	"strings"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

// A target is an address in a section: a register or a constant, plus an offset.
type target struct {
	section
	base   slot
	offset uint32
}

func (in *instruction) targetOf(o *sass.Operand) target {
	next := in.Address + wordSize
	switch {
	case in.Name == "BRX":
		return target{in.section, in.read(&in.Operands[1]), next + uint32(o.Value)}
	case o.Kind != sass.KindConstant:
		return target{in.section, zero, uint32(o.Value)}
	case in.Name[0] == 'J':
		return target{in.section, in.read(o), 0}
	}
	return target{in.section, in.read(o), next}
}

// pc returns the op that a lane goes to.
func (t *target) pc(x *executor, lane int) int {
	address := uint32(x.r[t.base][lane]) + t.offset
	if address%wordSize != 0 || int(address/wordSize) > t.words() {
		x.Fail(engine.Illegal, lane, "there is no instruction at the target %#x", address)
	}
	return t.first + int(address/wordSize)
}

// jump sends lanes to a target, which may differ among them.
func (t *target) jump(x *executor, p path) {
	if t.base == zero {
		p.pc = t.pc(x, engine.FirstLane(p.mask))
		x.paths = append(x.paths, p)
		return
	}
	for rest := p.mask; rest != 0; rest &^= p.mask {
		p.pc, p.mask = t.pc(x, engine.FirstLane(rest)), 0
		for lane := range engine.EachLane(rest) {
			p.mask |= uint32(alu.Bit(t.pc(x, lane) == p.pc)) << lane
		}
		x.paths = append(x.paths, p)
	}
}

func lowerBranch(in *instruction) {
	to := in.targetOf(&in.Operands[len(in.Operands)-1])
	in.condition, in.uniform, in.leave = in.conditionOf(in.Operands[0].Value), in.Has(sass.Uniform), to.jump
}

func lowerCall(in *instruction) {
	in.calls = true
	to := in.targetOf(&in.Operands[0])
	if symbol, found := in.section.calls[in.Address]; found {
		callee := in.functions[strings.TrimPrefix(symbol.Section, cubin.TextPrefix)]
		switch {
		case !in.Relocate:
			in.refuse(engine.Unrelocated, "the address of function %s was never filled in", symbol.Name)
		case callee == nil:
			lowerRoutine(in, symbol.Name)
			return
		}
		to = target{section{callee, in.startOf(callee)}, zero, to.offset + uint32(symbol.Value)}
	}
	in.leave = func(x *executor, p path) {
		p.top = x.open(callToken, p.pc, p)
		to.jump(x, p)
	}
}

// lowerRoutine calls the device run time. Arguments start in R4, and so does the result.
func lowerRoutine(in *instruction, name string) {
	const firstArgument = 4
	routine, found := engine.FindRoutine(name)
	if !found {
		in.refuse(engine.Unsupported, "%s is not defined in this module", name)
	}
	in.kernel.Ordered, in.usesLocal = in.kernel.Ordered || routine.Ordered, true
	read, words := in.read, in.kernel.PointerSize/4
	if words == 2 {
		read = in.readPair // the line of an assertion is padded to a pair too
	}
	sources := make([]slot, routine.Args)
	for i := range sources {
		sources[i] = in.wide(alu.And, in.temp(), read(&sass.Operand{Reg: uint8(firstArgument + words*i)}), in.immediate(1<<(32*words)-1))
	}
	in.writePair(&sass.Operand{Reg: firstArgument}, func(d slot) {
		in.emit(func(x *executor, mask uint32) {
			args := x.spare[:len(sources)]
			for lane := range engine.EachLane(mask) {
				for i, s := range sources {
					args[i] = x.r[s][lane]
				}
				x.r[d][lane] = routine.Call(x.Warp, lane, args)
			}
		})
	})
}

// tokenKindOf returns the kind of token that an instruction opens or waits at.
func tokenKindOf(name string) tokenKind {
	switch name {
	case "PBK", "BRK":
		return breakToken
	case "PCNT", "CONT":
		return continueToken
	case "PRET", "RET":
		return callToken
	case "PLONGJMP", "LONGJMP":
		return jumpToken
	case "EXIT":
		return exitToken
	}
	return syncToken
}

func lowerPrepare(in *instruction) {
	kind, to := tokenKindOf(in.Name), in.targetOf(&in.Operands[0])
	in.calls = in.calls || kind == callToken
	in.leave = func(x *executor, p path) {
		p.top = x.open(kind, to.pc(x, engine.FirstLane(p.mask)), p)
		x.paths = append(x.paths, p)
	}
}

func lowerUnwind(in *instruction) {
	kind := tokenKindOf(in.Name)
	in.condition, in.leave = in.conditionOf(in.Operands[0].Value), func(x *executor, p path) { x.arrive(p, kind) }
}

func lowerBreakpoint(in *instruction) {
	if in.Has(sass.Function) { // DRAIN only waits for the pipeline
		in.refuse(engine.Trap, "")
	}
}

func lowerBarrier(in *instruction) {
	const count, all, anyLane, arriveOnly = 0, 1, 2, 4
	mode, o, vote := in.Attr(sass.Function), in.Operands, always
	if len(o) > 2 {
		vote, o = in.lastPredicate(), o[len(o)-3:len(o)-1]
		d, p := in.write(&in.Operands[0]), uint8(sass.PT)
		if mode != count {
			p = in.writePredicate(&in.Operands[1])
		}
		in.resume = func(x *executor, mask uint32) {
			for lane := range engine.EachLane(mask) {
				tally := x.Tally[lane]
				truth := -alu.Bit(mode == all && tally.Yes == tally.Total || mode == anyLane && tally.Yes > 0)
				x.setPredicate(p, uint32(truth), 1<<lane)
				if x.r[d][lane] = truth; mode == count {
					x.r[d][lane] = uint64(tally.Yes)
				}
			}
		}
		if d == sink && p == sass.PT { // how Fermi spells a plain barrier
			in.resume = nil
		}
	}
	id, threads, reduces := in.read(&o[0]), zero, in.resume != nil
	if len(o) == 2 {
		threads = in.read(&o[1])
	}
	in.leave = func(x *executor, p path) {
		lane := engine.FirstLane(p.mask)
		if x.Waiting != 0 {
			x.NoteSplitBarrier()
		}
		x.Arrive(engine.Arrival{
			Barrier: uint32(x.r[id][lane]), Expected: uint32(x.r[threads][lane]), Lanes: p.mask, Votes: x.holds(vote), Pass: mode == arriveOnly,
		})
		p.resumes = reduces
		x.merge(p)
	}
}
