package importer

import (
	"go/types"

	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

func (b *builder) convert(from, to types.Type, v value) value {
	x, t := v[0], b.shape(to).Leaves[0].Type
	switch {
	case layout.Is(from, types.IsString) != layout.Is(to, types.IsString):
		return b.convertString(from, to, v)
	case x.Type == ir.Ptr && t == ir.Ptr:
		return v
	case x.Type == ir.Ptr:
		return value{b.Emit(ir.PtrToInt, ir.I64, x)}
	case t == ir.Ptr:
		b.refuse("a uintptr cannot become a pointer in device code; use unsafe.Add")
	case len(v) == 2:
		return value{b.resizeFloat(v[0], t), b.resizeFloat(v[1], t)}
	case x.Type.IsFloat() && t.IsFloat():
		return value{b.resizeFloat(x, t)}
	case x.Type.IsFloat():
		return value{b.floatToInt(x, t, isSigned(to))}
	case t.IsFloat() && isSigned(from):
		return value{b.Emit(ir.SIToFP, t, x)}
	case t.IsFloat():
		return value{b.Emit(ir.UIToFP, t, x)}
	}
	return value{b.Resize(x, t, isSigned(from))}
}

func (b *builder) convertString(from, to types.Type, v value) value {
	b.needHeap("a conversion to or from a string")
	if layout.Is(from, types.IsInteger) || b.shape(layout.Element(from)).Size != b.shape(layout.Element(to)).Size {
		b.unsupported("conversions between strings and runes")
	}
	bytes := b.makeSlice(to, v[1], v[1])
	b.copyElements(sequenceOf(to, bytes), sequenceOf(from, v))
	return bytes[:b.shape(to).Width()]
}

// narrowable are the intrinsics whose float64 result for a float32, rounded, is their float32 result.
var narrowable = map[string]bool{
	"math.Sqrt": true, "math.Abs": true, "math.Floor": true, "math.Ceil": true, "math.Trunc": true, "math.RoundToEven": true,
}

func (b *builder) resizeFloat(x *ir.Value, t ir.Type) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case t == ir.F64:
		return b.Emit(ir.FPExt, t, x)
	case x.Op == ir.Intrinsic && narrowable[x.Name] && x.Args[0].Op == ir.FPExt:
		narrow := b.Emit(ir.Intrinsic, t, x.Args[0].Args[0])
		narrow.Name, narrow.Flags = x.Name, x.Flags
		return narrow
	}
	return b.Emit(ir.FPTrunc, t, x)
}

// floatToInt gives some value for a float that is out of range, where Go leaves it open.
// Like gc, it reaches the narrow types through an int32.
func (b *builder) floatToInt(x *ir.Value, t ir.Type, signed bool) *ir.Value {
	op, wide := ir.FPToSI, max(t, ir.I32)
	if !signed && t == wide {
		op = ir.FPToUI
	}
	return b.Resize(b.Emit(ir.Freeze, wide, b.Emit(op, wide, x)), t, signed)
}
