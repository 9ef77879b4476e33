package lower

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

// A site is a panic as the user reads it. The file has no folder of the build
// machine, so that an image is the same wherever it is built.
type site struct {
	file              string
	line              int
	function, message string
}

func (k *kernel) siteOf(check *ir.Value) site {
	pos := check.Pos.User()
	at := k.Module.Fset.Position(pos.Token)
	return site{path.Join(pos.Frame.Package, filepath.Base(at.Filename)), at.Line, pos.Frame.Function, check.Name}
}

// lowerChecks turns each check into a branch to a block that fail fills and ends.
func (k *kernel) lowerChecks(fail func(*ir.Builder, site)) error {
	blocks := map[site]*ir.Block{}
	return k.Rewrite(func(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
		if v.Op != ir.Check && v.Op != ir.CheckNil {
			return nil, false
		}
		fine, s := v.Args[0], k.siteOf(v)
		if v.Op == ir.CheckNil {
			fine = b.CompareWith(ir.Ne, fine, 0)
		}
		if blocks[s] == nil {
			blocks[s] = k.NewBlock()
			fail(&ir.Builder{Func: k.Function, Block: blocks[s], Pos: v.Pos}, s)
		}
		next := k.NewBlock()
		b.Branch(fine, next, blocks[s])
		b.Block = next
		return nil, true
	})
}

// checksToTraps reports a panic as CUDA reports a failed assert.
func checksToTraps(k *kernel) error {
	return k.lowerChecks(func(b *ir.Builder, s site) {
		text := func(s string) *ir.Value { return b.Addr(k.Module.Text(ir.Literal, s)) }
		const charSize = 1
		b.Call("__assertfail", 0, ir.Void, text(s.message), text(s.file), b.Int(ir.I32, int64(s.line)), text(s.function), b.Int(ir.I64, charSize))
		b.Call("llvm.trap", 0, ir.Void)
		b.Emit(ir.Unreachable, ir.Void)
	})
}

// checksToRecords serves SPIR-V, which has no trap. The first thread to panic stores
// the number of its site through a hidden last parameter; every one that panics returns.
func checksToRecords(k *kernel) error {
	record := k.AddParam("panic", ir.Ptr)
	record.NonNil = true
	return k.lowerChecks(func(b *ir.Builder, s site) {
		m := k.Module
		m.Panics = append(m.Panics, fmt.Sprintf("%s:%d: %s: %s", s.file, s.line, s.function, s.message))
		b.Emit(ir.CmpXchg, ir.I32, record.Value, b.Int(ir.I32, 0), b.Int(ir.I32, int64(len(m.Panics))))
		b.Emit(ir.Return, ir.Void).Name = "panic"
	})
}
