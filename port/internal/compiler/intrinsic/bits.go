package intrinsic

import "github.com/sworn/sworn/port/internal/compiler/ir"

// bitsRows are the functions of math/bits that a device does in an instruction or two.
func bitsRows() (rows []Row) {
	for _, width := range []string{"", "8", "16", "32", "64"} {
		rows = append(rows,
			arithmetic("math/bits.OnesCount"+width, onesCount),
			arithmetic("math/bits.Len"+width, length),
			arithmetic("math/bits.TrailingZeros"+width, trailingZeros),
			Row{Name: "math/bits.Reverse" + width, PTX: reverse, Depends: OnBlock},
		)
	}
	return rows
}

// widen gives x the width of a register.
func widen(b *ir.Builder, x *ir.Value) *ir.Value { return b.Resize(x, max(x.Type, ir.I32), false) }

func onesCount(b *ir.Builder, v *ir.Value) *ir.Value {
	return b.Resize(callLLVM(b, "ctpop", widen(b, v.Args[0])), ir.I64, false)
}

func length(b *ir.Builder, v *ir.Value) *ir.Value {
	x := widen(b, v.Args[0])
	zeros := callLLVM(b, "ctlz", x, b.Bool(false))
	return b.Resize(b.Binary(ir.Sub, b.Int(x.Type, x.Type.Bits()), zeros), ir.I64, false)
}

func trailingZeros(b *ir.Builder, v *ir.Value) *ir.Value {
	x := widen(b, v.Args[0])
	if narrow := v.Args[0].Type; narrow < x.Type {
		x = b.With(ir.Or, x, 1<<narrow.Bits())
	}
	return b.Resize(callLLVM(b, "cttz", x, b.Bool(false)), ir.I64, false)
}

func reverse(b *ir.Builder, v *ir.Value) *ir.Value {
	x := callLLVM(b, "bitreverse", widen(b, v.Args[0]))
	return b.Resize(b.With(ir.LShr, x, x.Type.Bits()-v.Type.Bits()), v.Type, false)
}

// rotate is one instruction from sm_32 on. LLVM finds it in the Go body too, unless the
// operand is a product.
func rotate(b *ir.Builder, v *ir.Value) *ir.Value {
	return callLLVM(b, "fshl", v.Args[0], v.Args[0], b.Resize(v.Args[1], v.Type, false))
}

func wideProduct(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Int == 0 {
		return b.Call("llvm.nvvm.mulhi.ull", ir.Pure, ir.I64, v.Args...)
	}
	return b.Binary(ir.Mul, v.Args[0], v.Args[1])
}
