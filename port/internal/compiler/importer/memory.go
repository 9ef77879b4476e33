package importer

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// shape returns the layout of a type that a device can hold.
func (b *builder) shape(t types.Type) *layout.Shape {
	shape := b.shapes.Of(t)
	if shape.Unsupported != "" {
		b.unsupported(shape.Unsupported)
	}
	return shape
}

func (b *builder) newObject(kind ir.ObjectKind, name string, shape *layout.Shape) *ir.Object {
	o := b.module.NewObject(kind, name, shape.Size, shape.Align)
	o.Pos, o.References = b.Pos, shape.References
	return o
}

func (b *builder) newTemporary(t types.Type) *ir.Object {
	o := b.newObject(ir.Local, "value", b.shape(t))
	o.Temporary = true
	return o
}

// birth starts a new life of a variable, and returns its address.
func (b *builder) birth(o *ir.Object, size ...*ir.Value) *ir.Value {
	v := b.Emit(ir.New, ir.Ptr, size...)
	v.Object = o
	return v
}

func (b *builder) temporary(t types.Type) *ir.Value { return b.birth(b.newTemporary(t)) }

// A local is a variable in the source. That of a for clause is allocated before the
// loop and again in each round, and keeps its place in memory.
type local struct {
	pos   token.Pos
	name  string
	shape *layout.Shape
}

func (f *frame) allocate(v *ssa.Alloc) *ir.Value {
	t, name := layout.Element(v.Type()), v.Comment
	switch name {
	case "makeslice":
		f.needHeap("make")
	case "new", "complit", "slicelit", "varargs", "":
		name = "this " + types.TypeString(t, types.RelativeTo(f.program.Types))
	}
	key := local{v.Pos(), name, f.shape(t)}
	if f.locals[key] == nil || !isLoopVariable(v) {
		f.locals[key] = f.newObject(ir.Local, name, key.shape)
	}
	p := f.birth(f.locals[key])
	f.clear(t, p)
	return p
}

func isLoopVariable(v *ssa.Alloc) bool {
	for _, user := range *v.Referrers() {
		if phi, ok := user.(*ssa.Phi); ok && phi.Pos() == v.Pos() && v.Pos().IsValid() {
			return true
		}
	}
	return false
}

func (b *builder) needHeap(operation string) {
	if !b.compileTime {
		b.refuse("%s needs the heap: there is none in device code", operation)
	}
}

func (b *builder) zero(t types.Type) (leaves value) {
	shape := b.shape(t)
	if shape.InMemory {
		p := b.temporary(t)
		b.clear(t, p)
		return value{p}
	}
	for _, leaf := range shape.Leaves {
		leaves = append(leaves, b.Int(leaf.Type, 0))
	}
	return leaves
}

func (b *builder) clear(t types.Type, p *ir.Value) {
	if shape := b.shape(t); shape.InMemory {
		describeBytes(b.Emit(ir.Zero, ir.Void, p), shape)
	} else {
		b.store(t, p, b.zero(t))
	}
}

func (b *builder) copyBytes(to, from *ir.Value, shape *layout.Shape) *ir.Value {
	return describeBytes(b.Emit(ir.Copy, ir.Void, to, from), shape)
}

func describeBytes(v *ir.Value, shape *layout.Shape) *ir.Value {
	if v.Int, v.Align = shape.Size, shape.Align; shape.References {
		v.Flags |= ir.References
	}
	return v
}

// view reads a value from memory that does not change while the value is needed.
func (b *builder) view(t types.Type, p *ir.Value) (leaves value) {
	shape := b.shape(t)
	if shape.InMemory {
		return value{p}
	}
	for _, leaf := range shape.Leaves {
		at := b.Offset(p, leaf.Offset)
		if leaf.Type == ir.Bool {
			leaves = append(leaves, b.CompareWith(ir.Ne, b.Load(ir.I8, at), 0))
		} else {
			leaves = append(leaves, b.Load(leaf.Type, at))
		}
	}
	return leaves
}

func (b *builder) load(t types.Type, p *ir.Value) value {
	o, _, known := p.ConstantAddress()
	if readOnly := known && o.Kind == ir.Table && !b.compileTime; readOnly || !b.shape(t).InMemory {
		return b.view(t, p)
	}
	return value{b.spill(t, value{p})}
}

func (b *builder) store(t types.Type, p *ir.Value, v value) {
	shape := b.shape(t)
	if shape.InMemory {
		b.copyBytes(p, v[0], shape)
	}
	for i, leaf := range shape.Leaves {
		x := v[i]
		if leaf.Type == ir.Bool {
			x = b.Resize(x, ir.I8, false)
		}
		b.Store(b.Offset(p, leaf.Offset), x)
	}
}

// spill returns the address of a copy of v.
func (b *builder) spill(t types.Type, v value) *ir.Value {
	p := b.temporary(t)
	b.store(t, p, v)
	return p
}

// addressOf returns where v can be read.
func (b *builder) addressOf(t types.Type, v value) *ir.Value {
	if b.shape(t).InMemory {
		return v[0]
	}
	return b.spill(t, v)
}

// dereference returns a pointer that is about to be followed.
func (f *frame) dereference(pointer ssa.Value) *ir.Value {
	p := f.scalar(pointer)
	if !isWhole(pointer) {
		f.Emit(ir.CheckNil, ir.Void, p).Name = nilDereference
	}
	return p
}

func (f *frame) read(v *ssa.UnOp) value {
	p := f.dereference(v.X)
	if users := *v.Referrers(); len(users) == 1 && f.shape(v.Type()).InMemory {
		// In *q = *p, nothing comes between the two, so the value needs no copy of its own.
		if store, ok := users[0].(*ssa.Store); ok && follows(store, v) && (isWhole(v.X) || isWhole(store.Addr)) {
			return f.view(v.Type(), p)
		}
	}
	return f.load(v.Type(), p)
}

// isWhole reports whether a pointer is to a variable, field or element. Any other may be
// nil, or a window on a slice that overlaps another window in part.
func isWhole(pointer ssa.Value) bool {
	switch pointer.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr:
		return true
	}
	return false
}

func follows(second, first ssa.Instruction) bool {
	list := first.Block().Instrs
	for i, instruction := range list[:len(list)-1] {
		if instruction == first {
			return list[i+1] == second
		}
	}
	return false
}

func (f *frame) field(v *ssa.Field) value {
	whole, shape := f.get(v.X), f.shape(v.X.Type())
	if shape.InMemory {
		return f.view(v.Type(), f.Offset(whole[0], shape.Fields[v.Field]))
	}
	for i := range v.Field {
		whole = whole[f.shape(v.X.Type().Underlying().(*types.Struct).Field(i).Type()).Width():]
	}
	return whole[:f.shape(v.Type()).Width()]
}
