package lower

import "github.com/sworn/sworn/port/internal/compiler/ir"

// hideRotations works around LLVM 19. Before sm_32 it builds a 32-bit rotation from two
// shifts but forgets to reduce the count, and it finds rotations in any pair of shifts.
// It cannot when one of them is inline PTX.
func hideRotations(k *kernel) error {
	const firstFunnelShift = 32
	if k.arch >= firstFunnelShift {
		return nil
	}
	return k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		if v.Op != ir.Shl || v.Type < ir.I32 || v.Args[1].Op == ir.Const {
			return nil, false
		}
		template, constraints := "shl.b32 $0, $1, $2;", "=r,r,r"
		if v.Type == ir.I64 {
			template, constraints = "shl.b64 $0, $1, $2;", "=l,l,r"
		}
		return b.Asm(template, constraints, ir.Pure, v.Type, v.Args[0], b.Resize(v.Args[1], ir.I32, false)), true
	})
}
