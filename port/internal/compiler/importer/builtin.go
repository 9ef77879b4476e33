package importer

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

func (f *frame) builtin(name string, call *ssa.Call) value {
	operands := call.Call.Args
	switch name {
	case "print", "println":
		f.refuse("%s is not available in device code; use Thread.Printf", name)
	case "recover":
		f.refuse("recover is not supported in device code")
	case "ssa:deferstack":
		return nil // only a defer statement uses it
	case "ssa:wrapnilchk":
		return value{f.dereference(operands[0])}
	case "Sizeof":
		return value{f.Int(ir.I64, f.shapes.Of(operands[0].Type()).Size)}
	case "Alignof":
		return value{f.Int(ir.I64, f.shapes.Of(operands[0].Type()).Align)}
	}
	t, args := operands[0].Type(), f.getAll(operands)
	switch name {
	case "len":
		return value{f.sequence(operands[0]).length}
	case "cap":
		return value{f.sequence(operands[0]).capacity}
	case "copy":
		return value{f.copyElements(sequenceOf(t, args[0]), sequenceOf(operands[1].Type(), args[1]))}
	case "append":
		return f.appendElements(t, sequenceOf(t, args[0]), sequenceOf(operands[1].Type(), args[1]))
	case "clear":
		s := sequenceOf(t, args[0])
		f.Repeat(s.length, func(i *ir.Value) { f.clear(s.element, f.at(s, i)) })
		return nil
	case "min", "max":
		best := args[0]
		for _, arg := range args[1:] {
			best = f.extreme(t, best, arg, name == "max")
		}
		return best
	case "complex":
		return value{args[0][0], args[1][0]}
	case "real", "SliceData", "StringData":
		return args[0][:1]
	case "imag":
		return args[0][1:]
	case "Add":
		return value{f.PtrAdd(args[0][0], f.integer(operands[1]))}
	case "Slice", "String":
		return f.unsafeSlice(call.Type(), args[0][0], f.integer(operands[1]))
	}
	f.refuse("%s is not supported in device code", name)
	return nil
}

func (b *builder) unsafeSlice(t types.Type, data, length *ir.Value) value {
	b.check(b.Compare(ir.SLe, b.Int(ir.I64, 0), length), "unsafe: len out of range")
	if layout.Is(t, types.IsString) {
		return value{data, length}
	}
	return value{data, length, length}
}
