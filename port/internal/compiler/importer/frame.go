package importer

import (
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// maxValues bounds a kernel with all its calls inlined.
const maxValues = 1_000_000

// A frame is one inlined call.
type frame struct {
	*builder
	fn       *ssa.Function
	site     *ir.Frame
	caller   *frame
	indirect bool // it was called through a func value

	values  map[ssa.Value]value
	blocks  []*ir.Block       // by index; nil until an edge leads there
	waiting []*ssa.BasicBlock // sorted by index
	inbox   map[*ssa.Phi]value
	locals  map[local]*ir.Object
	exits   []exit
}

// An exit is a block that is still open, and the results that it returns.
type exit struct {
	block   *ir.Block
	results value
}

func (b *builder) newFrame(fn *ssa.Function, site *ir.Frame, caller *frame) *frame {
	if !site.Library {
		b.Func.Inlined[site.Function] = true
	}
	return &frame{
		builder: b, fn: fn, site: site, caller: caller, values: map[ssa.Value]value{},
		blocks: make([]*ir.Block, len(fn.Blocks)), inbox: map[*ssa.Phi]value{}, locals: map[local]*ir.Object{},
	}
}

// run imports the function's body at the builder's place, and returns its results.
func (f *frame) run(args, captured []value) value {
	for i, param := range f.fn.Params {
		f.values[param] = args[i]
	}
	for i, variable := range f.fn.FreeVars {
		f.values[variable] = captured[i]
	}
	call := f.Pos
	f.Pos = ir.Pos{Token: f.fn.Pos(), Frame: f.site}
	f.blocks[0], f.waiting = f.Block, []*ssa.BasicBlock{f.fn.Blocks[0]}
	// A block waits only once an edge leads to it, so its dominators have gone before.
	for len(f.waiting) > 0 {
		block := f.waiting[0]
		f.waiting, f.Block = f.waiting[1:], f.blocks[block.Index]
		f.importBlock(block)
	}
	if f.Pos = call; len(f.exits) == 1 {
		f.Block = f.exits[0].block
		return f.exits[0].results
	}
	join := f.newJoin(f.fn.Signature.Results())
	for _, exit := range f.exits {
		f.Block = exit.block
		f.arrive(join, exit.results)
	}
	f.Block = join.block
	return join.results
}

// newJoin makes a block that starts with phis for a call's results.
func (b *builder) newJoin(results *types.Tuple) exit {
	at := b.Block
	b.Block = b.Func.NewBlock()
	join := exit{block: b.Block}
	for result := range results.Variables() {
		join.results = append(join.results, b.phis(result.Type())...)
	}
	b.Block = at
	return join
}

func (b *builder) phis(t types.Type) (phis value) {
	shape := b.shape(t)
	if shape.InMemory {
		return value{b.Emit(ir.Phi, ir.Ptr)}
	}
	for _, leaf := range shape.Leaves {
		phis = append(phis, b.Emit(ir.Phi, leaf.Type))
	}
	return phis
}

func (b *builder) arrive(join exit, results value) {
	for i, phi := range join.results {
		phi.AddArg(results[i])
	}
	b.Jump(join.block)
}

func (f *frame) importBlock(block *ssa.BasicBlock) {
	absorbed := f.absorbedIn(f.fn)
	for _, instruction := range block.Instrs {
		if pos := position(instruction); pos.IsValid() {
			f.Pos.Token = pos
		}
		if f.Func.NumValues() > maxValues {
			f.refuse("the kernel has more than %d operations once its calls are inlined", maxValues)
		}
		if absorbed[instruction] {
			continue
		}
		if v, ok := instruction.(ssa.Value); ok {
			f.values[v] = f.expression(v)
		} else {
			f.statement(instruction)
		}
	}
}

func (f *frame) statement(instruction ssa.Instruction) {
	from := instruction.Block()
	switch s := instruction.(type) {
	case *ssa.Store:
		f.store(s.Val.Type(), f.dereference(s.Addr), f.get(s.Val))
	case *ssa.Jump:
		f.edge(from, 0)
	case *ssa.If:
		condition := f.scalar(s.Cond)
		if condition.Op == ir.Const {
			f.edge(from, int(1-condition.Int))
			return
		}
		ways := []*ir.Block{f.Func.NewBlock(), f.Func.NewBlock()}
		f.Branch(condition, ways[0], ways[1])
		for i, way := range ways {
			f.Block = way
			f.edge(from, i)
		}
	case *ssa.Return:
		f.exits = append(f.exits, exit{results: slices.Concat(f.getAll(s.Results)...), block: f.Block})
	case *ssa.Panic:
		f.panicWith(f.message(s.X))
	case *ssa.RunDefers: // a defer statement that is reached is refused
	case *ssa.Defer:
		f.unsupported("defer statements")
	case *ssa.Go:
		f.unsupported("goroutines")
	case *ssa.Send:
		f.unsupported("channels")
	case *ssa.MapUpdate:
		f.unsupported("maps")
	default:
		f.refuse("%v is not supported in device code", s)
	}
}

// edge ends the block with a jump to a successor of from, and feeds its phis.
func (f *frame) edge(from *ssa.BasicBlock, successor int) {
	to := from.Succs[successor]
	if f.blocks[to.Index] == nil {
		f.open(to)
	}
	pred := slices.Index(to.Preds, from)
	if successor == 1 && from.Succs[0] == to {
		pred += 1 + slices.Index(to.Preds[pred+1:], from)
	}
	for phi := range phisOf(to) {
		incoming := f.get(phi.Edges[pred])
		if f.shape(phi.Type()).InMemory {
			f.store(phi.Type(), f.inbox[phi][0], incoming)
			continue
		}
		for i, leaf := range f.inbox[phi] {
			leaf.AddArg(incoming[i])
		}
	}
	f.Jump(f.blocks[to.Index])
}

// open makes a block and its phis. A phi of large values is a variable that each edge
// fills: the memory of an incoming value may be reused while the phi still lives.
func (f *frame) open(block *ssa.BasicBlock) {
	at, pos := f.Block, f.Pos
	f.Block = f.Func.NewBlock()
	f.blocks[block.Index] = f.Block
	for phi := range phisOf(block) {
		if phi.Pos().IsValid() {
			f.Pos.Token = phi.Pos()
		}
		if f.shape(phi.Type()).InMemory {
			f.inbox[phi] = value{f.Addr(f.newTemporary(phi.Type()))}
		} else {
			f.inbox[phi] = f.phis(phi.Type())
		}
	}
	f.Block, f.Pos = at, pos
	i, _ := slices.BinarySearchFunc(f.waiting, block, func(a, b *ssa.BasicBlock) int { return a.Index - b.Index })
	f.waiting = slices.Insert(f.waiting, i, block)
}

func phisOf(block *ssa.BasicBlock) func(func(*ssa.Phi) bool) {
	return func(yield func(*ssa.Phi) bool) {
		for _, instruction := range block.Instrs {
			if phi, ok := instruction.(*ssa.Phi); !ok || !yield(phi) {
				return
			}
		}
	}
}

func (f *frame) expression(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Phi:
		if f.shape(v.Type()).InMemory {
			return f.load(v.Type(), f.inbox[v][0])
		}
		return f.inbox[v]
	case *ssa.Alloc:
		return value{f.allocate(v)}
	case *ssa.BinOp:
		return f.binary(v)
	case *ssa.UnOp:
		return f.unary(v)
	case *ssa.Call:
		return f.call(v)
	case *ssa.ChangeType:
		return f.get(v.X)
	case *ssa.Convert:
		return f.convert(v.X.Type(), v.Type(), f.get(v.X))
	case *ssa.Extract:
		return f.extract(v)
	case *ssa.Field:
		return f.field(v)
	case *ssa.FieldAddr:
		return value{f.Offset(f.dereference(v.X), f.shapes.Of(layout.Element(v.X.Type())).Fields[v.Field])}
	case *ssa.Index:
		return f.index(v)
	case *ssa.IndexAddr:
		return value{f.element(f.sequence(v.X), v.Index)}
	case *ssa.Slice:
		return f.slice(v)
	case *ssa.SliceToArrayPointer:
		return f.sliceToArray(v)
	case *ssa.MakeSlice:
		return f.makeSlice(v.Type(), f.integer(v.Len), f.integer(v.Cap))
	case *ssa.MakeClosure:
		return value{f.makeClosure(v.Fn.(*ssa.Function), f.getAll(v.Bindings))}
	case *ssa.Range:
		return f.startRange(v)
	case *ssa.Next:
		return f.nextRune(v)
	case *ssa.MakeMap, *ssa.Lookup:
		f.unsupported("maps")
	case *ssa.MakeChan, *ssa.Select:
		f.unsupported("channels")
	}
	f.unsupported("interfaces")
	return nil
}

func (f *frame) get(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return f.constant(v)
	case *ssa.Global:
		return value{f.Addr(f.global(v))}
	case *ssa.Function:
		return value{f.makeClosure(v, nil)}
	}
	return f.values[v]
}

func (f *frame) getAll(list []ssa.Value) (values []value) {
	for _, v := range list {
		values = append(values, f.get(v))
	}
	return values
}

func (f *frame) scalar(v ssa.Value) *ir.Value { return f.get(v)[0] }

// integer returns any integer in 64 bits.
func (f *frame) integer(v ssa.Value) *ir.Value {
	return f.Resize(f.scalar(v), ir.I64, isSigned(v.Type()))
}

func isSigned(t types.Type) bool { return !layout.Is(t, types.IsUnsigned) }

func (f *frame) extract(v *ssa.Extract) value {
	leaves, tuple := f.get(v.Tuple), v.Tuple.Type().(*types.Tuple)
	for i := range v.Index {
		leaves = leaves[f.shapes.Of(tuple.At(i).Type()).Width():]
	}
	return leaves[:f.shapes.Of(v.Type()).Width()]
}

func (b *builder) constant(c *ssa.Const) value {
	if c.Value == nil {
		return b.zero(c.Type())
	}
	t := b.shape(c.Type()).Leaves[0].Type
	switch {
	case layout.Is(c.Type(), types.IsString):
		return b.text(constant.StringVal(c.Value))
	case layout.Is(c.Type(), types.IsComplex):
		return value{b.float(t, constant.Real(c.Value)), b.float(t, constant.Imag(c.Value))}
	case t.IsFloat():
		return value{b.float(t, c.Value)}
	case t == ir.Bool:
		return value{b.Bool(constant.BoolVal(c.Value))}
	case isSigned(c.Type()):
		return value{b.Int(t, c.Int64())}
	}
	return value{b.Int(t, int64(c.Uint64()))}
}

// float rounds a constant once. A constant is never a negative zero.
func (b *builder) float(t ir.Type, c constant.Value) *ir.Value {
	x, _ := constant.Float64Val(constant.ToFloat(c))
	if t == ir.F32 {
		narrow, _ := constant.Float32Val(constant.ToFloat(c))
		x = float64(narrow)
	}
	if x == 0 {
		return b.Int(t, 0)
	}
	return b.Float(t, x)
}
