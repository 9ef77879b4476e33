package machine

import (
	"math"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/ieee"
)

// accessSize returns the element of a load or store, and how many registers it moves.
func (in *instruction) accessSize() (a *engine.Access, count int) {
	size := in.Attr(sass.Size)
	if size < sass.Size32 {
		return &engine.Access{Size: 1 << (size / 2), Signed: size%2 == 1}, 1
	}
	return &engine.Access{Size: 4}, 1 << (size - sass.Size32)
}

// address completes an access from an operand in brackets, and returns the slot of its base.
func (in *instruction) address(a *engine.Access, o *sass.Operand) slot {
	switch in.Name {
	case "LDS", "STS", "LDSLK", "STSUL", "STSCUL":
		a.Space = engine.Shared
	case "LDL", "STL":
		a.Space, in.usesLocal = engine.Local, true
	}
	if a.Offset, a.AddrMask = uint64(o.Value), math.MaxUint32; !in.Has(sass.Wide) {
		return slot(o.Reg)
	}
	a.AddrMask = math.MaxUint64
	return in.readPair(o)
}

// gather returns the registers of a vector, in storage that the caller keeps on its stack.
func (x *executor) gather(into *[4]*lanes, slots []slot) []*lanes {
	for i, s := range slots {
		into[i] = x.r[s]
	}
	return into[:len(slots)]
}

// A transfer is a lowered load or store.
type transfer struct {
	*engine.Access
	base slot
	data []slot
}

func (t transfer) load(x *executor, mask uint32) {
	var vector [4]*lanes
	x.Load(t.Access, x.r[t.base], mask, x.gather(&vector, t.data)...)
}

func (t transfer) store(x *executor, mask uint32) {
	var vector [4]*lanes
	x.Store(t.Access, x.r[t.base], mask, x.gather(&vector, t.data)...)
}

// loadOf lowers the last two operands, "data, [address]".
func (in *instruction) loadOf() transfer {
	a, count := in.accessSize()
	o := in.Operands[len(in.Operands)-2:]
	return transfer{a, in.address(a, &o[1]), in.writeRegisters(&o[0], count)}
}

// storeOf lowers the last two operands, "[address], data".
func (in *instruction) storeOf() transfer {
	a, count := in.accessSize()
	o := in.Operands[len(in.Operands)-2:]
	t := transfer{Access: a, base: in.address(a, &o[0])}
	for i := range count {
		t.data = append(t.data, following(o[1].Reg, i))
	}
	return t
}

func lowerLoad(in *instruction) {
	t, base := in.loadOf(), in.Operands[1].Reg
	if !in.Has(sass.Wide) || in.Attr(sass.Size) != sass.Size32 {
		in.emit(t.load)
		return
	}
	joinAddress, low, high := in.steps[0], slot(base), following(base, 1)
	in.steps[0] = func(x *executor, mask uint32) {
		if mask == engine.AllLanes {
			mask = x.LoadWord(t.Access, x.r[low], x.r[high], x.r[t.data[0]])
		}
		if mask != 0 {
			joinAddress(x, mask)
			t.load(x, mask)
		}
	}
}

func lowerStore(in *instruction) { in.emit(in.storeOf().store) }

// A lock guards a word. These chips build atomics on shared memory from locks.
type lock struct {
	space engine.Space
	word  uint64
}

func (t transfer) lockOf(x *executor, lane int) lock {
	return lock{t.Space, (x.r[t.base][lane] + t.Offset) & t.AddrMask / 4}
}

func lowerLock(in *instruction) {
	t, p := in.loadOf(), in.writePredicate(&in.Operands[0])
	in.kernel.Ordered = in.kernel.Ordered || t.Space != engine.Shared
	in.emit(func(x *executor, mask uint32) {
		var granted uint32
		for lane := range engine.EachLane(mask) {
			if l := t.lockOf(x, lane); !x.locked[l] {
				x.locked[l], granted = true, granted|1<<lane
			}
		}
		t.load(x, mask)
		x.setPredicate(p, granted, mask)
		x.spinning = granted == 0
	})
}

func lowerUnlock(in *instruction) {
	t, p, conditional := in.storeOf(), uint8(sass.PT), in.Name == "STSCUL"
	if conditional {
		p = in.writePredicate(&in.Operands[0])
	}
	in.emit(func(x *executor, mask uint32) {
		stored := mask
		for lane := range engine.EachLane(mask) {
			l := t.lockOf(x, lane)
			if conditional && !x.locked[l] {
				stored &^= 1 << lane
			}
			delete(x.locked, l)
		}
		t.store(x, stored)
		x.setPredicate(p, stored, mask)
	})
}

func lowerAtomic(in *instruction) {
	in.kernel.Ordered = true
	operation, kind, o := alu.AtomicOp(in.Attr(sass.Function)), in.Attr(sass.AtomicType), in.Operands
	t, read := alu.Int{Bits: 32, Signed: kind == sass.AtomicS32}, in.read
	if kind == sass.AtomicU64 {
		t.Bits, read = 64, in.readPair
	}
	update := operation.Update(t)
	if kind == sass.AtomicF32 {
		if operation != alu.AtomicAdd {
			in.refuse(engine.Illegal, "the only atomic operation on floats is ADD")
		}
		add := alu.Scalar(func(a, b, _ uint64) uint64 { return ieee.Single.Add(a, b, ieee.Nearest) })
		update = engine.Update(add.Finished(ieee.Single, true, false))
	}
	result, swapped := &sass.Operand{Reg: sass.RZ}, zero
	if in.Name == "ATOM" {
		result, swapped, o = &o[0], read(&o[3]), o[1:]
	}
	a := &engine.Access{Size: uint64(t.Bits / 8), Float: kind == sass.AtomicF32}
	base, value := in.address(a, &o[0]), read(&o[1])
	exchange := func(d slot) {
		in.emit(func(x *executor, mask uint32) { x.Atomic(a, x.r[base], mask, update, x.r[d], x.r[value], x.r[swapped]) })
	}
	if t.Bits == 64 {
		in.writePair(result, exchange)
	} else {
		exchange(in.write(result))
	}
}
