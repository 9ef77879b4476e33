package machine

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

// An executor runs one warp.
type executor struct {
	*engine.Warp
	*common
	r          []*lanes // by slot
	registers  [firstFixed]lanes
	predicates [sass.PT + 1]uint32
	spare      lanes

	paths    []path // the last one that no barrier holds runs next
	tokens   tokenStore
	spinning bool // the running lanes were all refused a lock
}

// common is what the warps of a block share.
type common struct {
	ops    []op
	banks  *banks
	fixed  []*lanes
	locked map[lock]bool
}

// NewExecutor implements engine.Program.
func (p *program) NewExecutor(w *engine.Warp) engine.Executor {
	x := &executor{Warp: w}
	if first, ok := w.Block.FirstExecutor().(*executor); ok {
		x.common = first.common
	} else {
		x.common = p.newCommon(w.Block.Launch)
	}
	for i := range x.registers {
		x.r = append(x.r, &x.registers[i])
	}
	x.r = append(x.r, x.fixed...)
	return x
}

func (p *program) newCommon(launch *engine.Launch) *common {
	c := &common{ops: p.ops, banks: p.banksFor(launch), locked: map[lock]bool{}}
	for _, f := range p.fixed {
		value := f.immediate
		if value == nil {
			value = new(lanes)
			value.Fill(uint64(binary.LittleEndian.Uint32(c.banks[f.bank][f.offset:])))
		}
		c.fixed = append(c.fixed, value)
	}
	return c
}

// Start implements engine.Executor.
func (x *executor) Start() {
	clear(x.registers[:firstTemp])
	clear(x.locked)
	x.predicates = [...]uint32{sass.PT: engine.AllLanes}
	x.tokens.free = append(x.tokens.free[:0], x.tokens.all...)
	x.paths = append(x.paths[:0], path{mask: x.Live})
}

// Run implements engine.Executor.
func (x *executor) Run() {
	for x.Fuel > 0 {
		next := len(x.paths) - 1
		for next >= 0 && x.paths[next].mask&x.Waiting != 0 {
			next--
		}
		if next < 0 {
			if !x.releaseEarly() {
				return
			}
			continue
		}
		p := x.paths[next]
		x.paths = append(x.paths[:next], x.paths[next+1:]...)
		if x.follow(p); x.spinning { // whoever has the lock goes first
			x.spinning, x.Fuel = false, 0
			slices.Reverse(x.paths)
		}
	}
}

// follow runs a path until some of its lanes leave the straight line.
func (x *executor) follow(p path) {
	if p.resumes {
		p.resumes = false
		x.ops[p.pc-1].resume(x, p.mask)
	}
	observed := p.mask&x.Traced != 0 || x.Block.Launch.OnInstruction != nil
	for ops, first := x.ops, p.pc; ; {
		o := &ops[p.pc]
		x.PC = p.pc
		p.pc++
		x.Steps++ // for the clock; Count does the rest, which is too slow for each op
		mask := p.mask & x.holds(o.guard)
		if o.condition != nil {
			mask = x.meeting(o.condition, mask)
		}
		if o.uniform && mask != p.mask {
			mask = 0
		}
		if mask != 0 {
			for _, s := range o.steps {
				s(x, mask)
			}
		}
		if observed {
			x.observe(o, p.mask, mask)
		}
		if o.leave == nil || mask == 0 {
			continue
		}
		x.Steps -= int64(p.pc - first)
		x.Count(p.pc-first, p.mask)
		if staying := p.mask &^ mask; staying != 0 {
			x.paths = append(x.paths, path{pc: p.pc, mask: staying, top: p.top})
		}
		p.mask = mask
		o.leave(x, p)
		return
	}
}

// written is a register that an instruction sets.
type written struct {
	number      uint8
	isPredicate bool
}

func (x *executor) observe(o *op, active, executed uint32) {
	if report := x.Block.Launch.OnInstruction; report != nil && executed != 0 {
		report(x.PC)
	}
	switch {
	case active&x.Traced == 0:
	case executed&x.Traced == 0:
		x.TraceStep("skipped")
	case o.resume != nil:
		x.TraceStep("")
	default:
		effects := make([]string, len(o.writes))
		for i, w := range o.writes {
			if w.isPredicate {
				effects[i] = fmt.Sprintf("P%d = %t", w.number, x.predicates[w.number]&x.Traced != 0)
			} else {
				effects[i] = fmt.Sprintf("R%d = %#x", w.number, uint32(x.r[w.number][engine.FirstLane(x.Traced)]))
			}
		}
		x.TraceStep(strings.Join(effects, ", "))
	}
}
