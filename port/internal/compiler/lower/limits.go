package lower

import (
	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// What every CUDA device has room for.
const (
	maxShared = 48 << 10  // in a block
	maxLocal  = 512 << 10 // in a thread
)

// checkLimits refuses the variables that a device or LLVM cannot hold.
func checkLimits(k *kernel) error {
	var shared, local int64
	visits := map[*ir.Object]visit{}
	for _, o := range k.Objects() {
		switch o.Kind {
		case ir.Shared:
			if shared = layout.AlignUp(shared, o.Align) + o.Size; shared > maxShared {
				return k.Module.Errorf(o.Pos, "the kernel needs more than %d bytes of shared memory", maxShared)
			}
		case ir.Local, ir.Closure:
			if local += o.Size; local > maxLocal {
				return k.Module.Errorf(o.Pos, "the kernel needs more than %d bytes of local variables in each thread", maxLocal)
			}
		case ir.Table:
			if reachesCycle(o, visits) {
				return k.Module.Errorf(k.firstUse(o), "the pointers in %s form a cycle, which a device image cannot hold; use indices", o.Name)
			}
		}
	}
	return nil
}

type visit uint8

const (
	entered visit = iota + 1
	left
)

func reachesCycle(o *ir.Object, visits map[*ir.Object]visit) bool {
	if visits[o] != 0 {
		return visits[o] == entered
	}
	visits[o] = entered
	for _, ref := range o.Refs {
		if ref.Type == ir.Ptr && reachesCycle(ref.Target, visits) {
			return true
		}
	}
	visits[o] = left
	return false
}

func (k *kernel) firstUse(o *ir.Object) ir.Pos {
	for v := range k.Values {
		for _, arg := range v.Args {
			if arg.Object == o {
				return v.Pos
			}
		}
	}
	return k.Pos
}
