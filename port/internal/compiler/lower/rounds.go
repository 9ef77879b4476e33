package lower

import (
	"slices"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

// In OpenCL every thread of a block must reach the same barriers, also one that has
// returned or panicked. A kernel that may break this rule is run in rounds around one
// barrier:
//
//	for round := 1; ; round++ {
//		run from the state's place to a barrier, a return or a panic
//		at a barrier, set waiting[round&1] = round; at a panic, panicked[round&1]
//		barrier
//		if waiting[round&1] != round || panicked[round&1] == round { return }
//	}
//
// The flags alternate, so a thread that is a round ahead spoils nothing that a slower
// one has yet to read. As in plain Go, a panic ends its block at the next barrier.

// The byte offsets of the two pairs of flags, and their size.
const waiting, panicked, flagsSize = 0, 8, 16

const finished = -1 // the state of a thread that has returned

type rounds struct {
	state, round *ir.Value // the addresses of an I32 each
	flags        *ir.Object
	meet         *ir.Block
	places       []*ir.Block // by state
}

func runInRounds(k *kernel) error {
	if !k.divergent {
		return nil
	}
	b := ir.NewBuilder(k.Function)
	r := &rounds{
		state: b.Variable("state", ir.I32), round: b.Variable("round", ir.I32),
		flags: k.Module.NewObject(ir.Shared, "rounds", flagsSize, ir.I32.Size()), places: []*ir.Block{k.Blocks[0]},
	}
	if err := k.Rewrite(r.suspend); err != nil {
		return err
	}
	r.resume(b)
	return k.demote()
}

func (r *rounds) flag(b *ir.Builder, pair int64, round *ir.Value) *ir.Value {
	return b.Element(b.Offset(b.Addr(r.flags), pair), b.Resize(b.With(ir.And, round, 1), ir.I64, false), ir.I32.Size())
}

// suspend turns a barrier or a return into the end of a round.
func (r *rounds) suspend(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
	if v.Op != ir.Barrier && v.Op != ir.Return {
		return nil, false
	}
	if r.meet == nil {
		r.meet = b.Func.NewBlock()
	}
	state, round := int64(finished), b.Load(ir.I32, r.round)
	if v.Op == ir.Barrier {
		state = int64(len(r.places))
		b.Store(r.flag(b, waiting, round), round)
	} else if v.Name != "" {
		b.Store(r.flag(b, panicked, round), round)
	}
	b.Store(r.state, b.Int(ir.I32, state))
	b.Jump(r.meet)
	if v.Op == ir.Barrier {
		b.Block = b.Func.NewBlock()
		r.places = append(r.places, b.Block)
	}
	return nil, true
}

// resume builds the loop around the kernel's pieces.
func (r *rounds) resume(b *ir.Builder) {
	fn := b.Func
	head, exit := fn.NewBlock(), fn.NewBlock()
	b.Block = fn.NewEntry()
	for offset := int64(0); offset < flagsSize; offset += ir.I32.Size() {
		b.Store(b.Offset(b.Addr(r.flags), offset), b.Int(ir.I32, 0))
	}
	b.Store(r.state, b.Int(ir.I32, 0))
	b.Store(r.round, b.Int(ir.I32, 0))
	b.Emit(ir.Barrier, ir.Void)
	b.Jump(head)

	b.Block = head
	b.Store(r.round, b.With(ir.Add, b.Load(ir.I32, r.round), 1))
	for state, place := range r.places {
		next := fn.NewBlock()
		b.Branch(b.CompareWith(ir.Eq, b.Load(ir.I32, r.state), int64(state)), place, next)
		b.Block = next
	}
	b.Jump(r.meet)

	b.Block = r.meet
	b.Emit(ir.Barrier, ir.Void)
	round := b.Load(ir.I32, r.round)
	raised := func(pair int64) *ir.Value { return b.Compare(ir.Eq, b.Load(ir.I32, r.flag(b, pair, round)), round) }
	b.Branch(b.Binary(ir.And, raised(waiting), b.Not(raised(panicked))), head, exit)

	b.Block = exit
	b.Emit(ir.Return, ir.Void)
}

// demote passes through memory every value that crosses from block to block, since the
// new edges bypass definitions. LLVM puts them back into registers.
func (k *kernel) demote() error {
	variables := ir.NewBuilder(k.Function)
	reload := func(b *ir.Builder, v, slot *ir.Value) *ir.Value {
		loaded := b.Load(v.Type, slot)
		loaded.Space = v.Space
		return loaded
	}
	incoming := map[*ir.Value]*ir.Value{}
	for _, block := range k.Blocks {
		for _, phi := range slices.Clone(block.Phis()) {
			incoming[phi] = variables.Variable("phi", phi.Type)
			for i, from := range block.Preds {
				k.BeforeEnd(from, func(b *ir.Builder) { b.Store(incoming[phi], phi.Args[i]) })
			}
		}
	}
	err := k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		if v.Op != ir.Phi {
			return nil, false
		}
		return reload(b, v, incoming[v]), true
	})
	if err != nil {
		return err
	}
	slots := map[*ir.Value]*ir.Value{}
	for v := range k.Values {
		if slices.ContainsFunc(v.Uses(), func(user *ir.Value) bool { return user.Block != v.Block }) {
			slots[v] = variables.Variable("live", v.Type)
		}
	}
	var defined *ir.Value // the value before this one
	return k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		if slots[defined] != nil {
			b.Store(slots[defined], defined)
		}
		defined = v
		for i, arg := range v.Args {
			if slots[arg] != nil && arg.Block != v.Block {
				v.SetArg(i, reload(b, arg, slots[arg]))
			}
		}
		return nil, false
	})
}
