package lower

import (
	"github.com/sworn/sworn/port/internal/compiler/intrinsic"
	"github.com/sworn/sworn/port/internal/compiler/ir"
)

func lowerBarriers(k *kernel) error {
	const firstUnaligned, localAndGlobalFence = 30, 3
	return k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		switch {
		case v.Op != ir.Barrier:
			return nil, false
		case k.Module.Target == ir.SPIRV:
			b.Call(intrinsic.OpenCL("barrier"), ir.Convergent, ir.Void, b.Int(ir.I32, localAndGlobalFence))
		case k.divergent && k.arch >= firstUnaligned: // bar.sync promises that a whole warp is at one instruction
			b.Call("llvm.nvvm.barrier.sync", ir.Convergent, ir.Void, b.Int(ir.I32, 0))
		default:
			b.Call("llvm.nvvm.barrier0", ir.Convergent, ir.Void)
		}
		return nil, true
	})
}
