package lower

import (
	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// printfToVprintf packs the arguments into a buffer, each at its own alignment.
func printfToVprintf(k *kernel) error {
	const widest = 8
	buffer := k.Module.NewObject(ir.Local, "printf", 0, widest)
	return k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		if v.Op != ir.Printf {
			return nil, false
		}
		var size int64
		for _, arg := range v.Args {
			size = layout.AlignUp(size, arg.Type.Size())
			b.Store(b.Offset(b.Addr(buffer), size), cast(b, arg, ir.Generic))
			size += arg.Type.Size()
		}
		buffer.Size = max(buffer.Size, size)
		b.Call("vprintf", 0, ir.I32, cast(b, k.format(b, v), ir.Generic), cast(b, b.Addr(buffer), ir.Generic))
		return nil, true
	})
}

// printfToOpenCL calls printf by a mangled name, from which llvm-spirv learns that the
// format points at bytes.
func printfToOpenCL(k *kernel) error {
	return k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		if v.Op != ir.Printf {
			return nil, false
		}
		b.Call("_Z18__spirv_ocl_printfPU3AS2Kcz", ir.Variadic, ir.I32, append([]*ir.Value{k.format(b, v)}, v.Args...)...)
		return nil, true
	})
}

func (k *kernel) format(b *ir.Builder, printf *ir.Value) *ir.Value {
	return b.Addr(k.Module.Text(ir.Literal, printf.Name))
}
