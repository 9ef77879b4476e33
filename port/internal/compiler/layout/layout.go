// Package layout says how Go types lie in memory and in IR values. The layout is
// that of gc on a 64-bit machine, so that host and device agree on every byte.
package layout

import (
	"go/types"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

// GPU is the import path of the package that kernels use.
const GPU = "github.com/sworn/sworn/port/gpu"

const (
	// maxLeaves is the most scalars that a value is spread over; a larger one stays in memory.
	maxLeaves = 32
	// MaxSize bounds every type, so that offsets cannot overflow.
	MaxSize = 1 << 40
	word    = 8
)

// A Leaf is one scalar of a value.
type Leaf struct {
	Offset int64
	Type   ir.Type
}

// A Shape is the layout of a type.
type Shape struct {
	Size, Align int64
	Leaves      []Leaf  // unless InMemory
	Fields      []int64 // the offsets in a struct
	InMemory    bool    // a value is the address of a copy that does not change
	References  bool    // it holds pointers or funcs
	Unsupported string  // what it holds that a device lacks, as a plural noun
}

// Width is the number of IR values that stand for one Go value.
func (s *Shape) Width() int {
	if s.InMemory {
		return 1
	}
	return len(s.Leaves)
}

// Shapes computes each layout once.
type Shapes map[types.Type]*Shape

// Of returns the layout of t.
func (c Shapes) Of(t types.Type) *Shape {
	t = t.Underlying()
	if c[t] == nil {
		s := c.compute(t)
		if s.Size > MaxSize {
			s.Size, s.Unsupported = MaxSize, "types this large"
		}
		if s.InMemory = s.InMemory || len(s.Leaves) > maxLeaves; s.InMemory {
			s.Leaves = nil
		}
		c[t] = s
	}
	return c[t]
}

func (c Shapes) compute(t types.Type) *Shape {
	switch t := t.(type) {
	case *types.Basic:
		return basic(t)
	case *types.Pointer:
		return scalars(ir.Ptr)
	case *types.Signature:
		return scalars(ir.Func)
	case *types.Slice:
		return scalars(ir.Ptr, ir.I64, ir.I64)
	case *types.Array:
		return array(c.Of(t.Elem()), t.Len())
	case *types.Struct:
		if IsThread(t) {
			return &Shape{Size: word, Align: word}
		}
		return c.structure(t)
	case *types.Map:
		return &Shape{Size: word, Align: word, Unsupported: "maps"}
	case *types.Chan:
		return &Shape{Size: word, Align: word, Unsupported: "channels"}
	}
	return &Shape{Size: 2 * word, Align: word, Unsupported: "interfaces"}
}

func basic(t *types.Basic) *Shape {
	switch types.Default(t).(*types.Basic).Kind() {
	case types.Bool:
		return scalars(ir.Bool)
	case types.Int8, types.Uint8:
		return scalars(ir.I8)
	case types.Int16, types.Uint16:
		return scalars(ir.I16)
	case types.Int32, types.Uint32:
		return scalars(ir.I32)
	case types.Float32:
		return scalars(ir.F32)
	case types.Float64:
		return scalars(ir.F64)
	case types.Complex64:
		return scalars(ir.F32, ir.F32)
	case types.Complex128:
		return scalars(ir.F64, ir.F64)
	case types.String:
		return scalars(ir.Ptr, ir.I64)
	case types.UnsafePointer, types.UntypedNil:
		return scalars(ir.Ptr)
	}
	return scalars(ir.I64)
}

// scalars lays out a run of scalars of one size.
func scalars(list ...ir.Type) *Shape {
	s := &Shape{Align: list[0].Size(), References: list[0].IsReference()}
	for _, t := range list {
		s.Leaves = append(s.Leaves, Leaf{s.Size, t})
		s.Size += t.Size()
	}
	return s
}

func array(element *Shape, n int64) *Shape {
	s := &Shape{Align: element.Align}
	if n > MaxSize/max(element.Size, 1) {
		s.Size = MaxSize + 1
		return s
	}
	s.Size = n * element.Size
	if element.Width() > 0 || element.Unsupported != "" {
		for i := range min(n, maxLeaves+1) {
			s.include(element, i*element.Size)
		}
	}
	return s
}

func (c Shapes) structure(t *types.Struct) *Shape {
	s := &Shape{Align: 1}
	endsEmpty := false
	for field := range t.Fields() {
		shape := c.Of(field.Type())
		offset := AlignUp(s.Size, shape.Align)
		s.include(shape, offset)
		s.Fields = append(s.Fields, offset)
		s.Size, s.Align, endsEmpty = offset+shape.Size, max(s.Align, shape.Align), shape.Size == 0
	}
	if endsEmpty && s.Size > 0 {
		s.Size++ // gc keeps the last field's address inside the struct
	}
	s.Size = AlignUp(s.Size, s.Align)
	return s
}

func (s *Shape) include(part *Shape, offset int64) {
	for _, leaf := range part.Leaves {
		s.Leaves = append(s.Leaves, Leaf{offset + leaf.Offset, leaf.Type})
	}
	s.InMemory = s.InMemory || part.InMemory
	s.References = s.References || part.References
	if s.Unsupported == "" {
		s.Unsupported = part.Unsupported
	}
}

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// IsThread reports whether t is gpu.Thread, which takes room but holds nothing on a device.
func IsThread(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && s.NumFields() == 1 && s.Field(0).Name() == "state" && s.Field(0).Pkg().Path() == GPU
}

// Is reports whether t is a basic type with one of the properties.
func Is(t types.Type, properties types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&properties != 0
}

// Element returns what a pointer, slice, array or string holds.
func Element(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Uint8]
}
