package virtual

import (
	"math/bits"

	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

// An executor runs one warp.
type executor struct {
	*engine.Warp
	program *program
	r       []*lanes // the slots of the running function
	spare   lanes
	solo    bool // lanes run each block one at a time

	instances []*instance // by function; made on the first call
	made      []*instance
	common    map[commonRegister]*lanes
	paths     []path
	root      frame
	frames    frameStore
	transfer  []byte  // arguments on their way
	params    []place // of a variadic function, as long as its arguments are

	meetings []attendance
	spinWatch
}

// An instance is a function's storage in one warp. A recursive call saves and restores it.
type instance struct {
	slots     []*lanes
	registers []lanes
	specials  []boundSpecial
	active    uint32 // lanes that are in the function
}

type boundSpecial struct {
	special
	value *lanes
}

// A path is lanes that stand at the start of the same block, in the same call.
type path struct {
	edge
	mask  uint32
	frame *frame
}

// NewExecutor implements engine.Program.
func (p *program) NewExecutor(w *engine.Warp) engine.Executor {
	x := &executor{Warp: w, program: p, instances: make([]*instance, len(p.functions)), solo: w.Block.Launch.Interleave && !p.lockstep}
	x.common = map[commonRegister]*lanes{}
	x.root = frame{fn: p.entry, instance: x.instance(p.entry)}
	return x
}

func (x *executor) instance(fn *function) *instance {
	if x.instances[fn.index] != nil {
		return x.instances[fn.index]
	}
	count := 0
	for _, b := range fn.bindings {
		count += int(alu.Bit(b == binding{}))
	}
	in := &instance{slots: make([]*lanes, len(fn.bindings)), registers: make([]lanes, count)}
	free := in.registers
	for i, b := range fn.bindings {
		switch {
		case b.constant != nil:
			in.slots[i] = b.constant
		case b.linked != nil:
			in.slots[i] = new(lanes)
			in.slots[i].Fill(x.program.offsets[b.linked])
		case b.common.of != nil:
			if x.common[b.common] == nil {
				x.common[b.common] = new(lanes)
			}
			in.slots[i] = x.common[b.common]
		case b.special.name != "":
			in.slots[i] = new(lanes)
			b.special.fill(x.Warp, in.slots[i])
			in.specials = append(in.specials, boundSpecial{b.special, in.slots[i]})
		default:
			in.slots[i], free = &free[0], free[1:]
		}
	}
	x.instances[fn.index], x.made = in, append(x.made, in)
	return in
}

// Start implements engine.Executor.
func (x *executor) Start() {
	for _, in := range x.made {
		clear(in.registers)
		in.active = 0
		for _, s := range in.specials {
			s.fill(x.Warp, s.value)
		}
	}
	for _, register := range x.common {
		register.Fill(0)
	}
	x.frames.reset()
	x.meetings, x.spinWatch = x.meetings[:0], spinWatch{}
	x.paths = append(x.paths[:0], path{edge{to: x.root.fn.first}, x.Live, &x.root})
}

// Run implements engine.Executor.
func (x *executor) Run() {
	for x.Fuel > 0 {
		p, found := x.take(x.Waiting | x.yielded)
		if !found {
			if x.yielded == 0 {
				x.checkMeetings()
				return
			}
			x.yielded = 0
			continue
		}
		b := p.to
		x.r, x.idle = p.frame.slots, x.idle&^p.mask
		x.Count(b.count, p.mask)
		if p.mask&x.Traced == 0 {
			x.execute(b.ops, p.mask, p.mask)
		} else {
			x.trace(b, p.mask)
		}
		var leaving uint32
		if b.leave != nil {
			x.PC, leaving = b.pc, x.passing(b.guard, p.mask)
		}
		x.follow(b.next, p.mask&^leaving, p.frame)
		if p.mask = leaving; leaving != 0 {
			b.leave(x, p)
		}
	}
}

// execute runs ops for the active lanes. It takes and returns those that passed the last guard.
func (x *executor) execute(ops []op, active, mask uint32) uint32 {
	r := x.r
	for i := range ops {
		o := &ops[i]
		if !o.continues {
			mask = x.passing(o.guard, active)
		}
		switch {
		case mask == 0:
		case o.wide != nil:
			o.wide.Apply(r[o.d], r[o.a], r[o.b], r[o.c], &x.spare, mask)
		default:
			x.PC = o.pc
			o.run(x, mask)
		}
	}
	return mask
}

func (x *executor) passing(g guard, mask uint32) uint32 {
	if g.predicate == zero {
		return mask
	}
	return mask & (alu.Ballot(x.r[g.predicate]) ^ g.invert)
}

// follow sends lanes along an edge, to join any that are there already.
func (x *executor) follow(e edge, mask uint32, f *frame) {
	if mask == 0 {
		return
	}
	for i := range x.paths {
		if p := &x.paths[i]; p.to == e.to && p.frame == f {
			p.mask, p.rank = p.mask|mask, max(p.rank, e.rank)
			return
		}
	}
	x.paths = append(x.paths, path{e, mask, f})
}

// take removes the lanes that run next: of those not held, the deepest in calls, and then the lowest in rank.
func (x *executor) take(held uint32) (path, bool) {
	var best *path
	for i := range x.paths {
		p := &x.paths[i]
		if p.mask&^held != 0 && (best == nil || p.frame.depth > best.frame.depth || p.frame.depth == best.frame.depth && p.rank < best.rank) {
			best = p
		}
	}
	if best == nil {
		return path{}, false
	}
	taken := *best
	if taken.mask &^= held; x.solo {
		taken.mask = 1 << (bits.Len32(taken.mask) - 1)
	}
	if best.mask &^= taken.mask; best.mask == 0 {
		last := len(x.paths) - 1
		*best, x.paths = x.paths[last], x.paths[:last]
	}
	return taken, true
}
