package ir

import (
	"go/token"
	"math"
	"strings"
	"testing"
)

// sum is a kernel that stores x+x.
func sum() (b *Builder, x, add *Value) {
	b = NewBuilder((&Module{Fset: token.NewFileSet()}).NewFunction("sum"))
	x = b.Func.AddParam("x", I32).Value
	add = b.Emit(Add, I32, x, x)
	b.Store(b.Func.AddParam("p", Ptr).Value, add)
	b.Emit(Return, Void)
	return b, x, add
}

func TestReplacingRedirectsUses(t *testing.T) {
	b, x, add := sum()
	err := b.Func.Rewrite(func(b *Builder, v *Value) (*Value, bool) {
		if v != add {
			return nil, false
		}
		return b.With(Shl, x, 1), true
	})
	if err != nil || b.Func.Verify() != nil || len(add.Uses()) != 0 || len(x.Uses()) != 1 {
		t.Errorf("%v, %v; x has %d uses", err, b.Func.Verify(), len(x.Uses()))
	}
	if want := "kernel sum(%x i32, %p ptr)\nb0:\n  v6 = Shl i32 %x, 1\n  Store %p, v6\n  Return\n"; b.Func.String() != want {
		t.Errorf("got\n%v", b.Func)
	}
}

func TestErasingAUsedOpIsAnError(t *testing.T) {
	b, _, add := sum()
	const want = "cannot erase `v1 = Add i32 %x, %x`: it still has uses, such as `Store %p, v1`"
	if err := add.Erase(); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	if err := b.Func.Rewrite(func(_ *Builder, v *Value) (*Value, bool) { return nil, v == add }); err == nil || err.Error() != want {
		t.Errorf("a rule that forgets the result: got %v", err)
	}
}

func TestVerifier(t *testing.T) {
	for want, spoil := range map[string]func(b *Builder, x, add *Value){
		"wrong operands for Add":  func(b *Builder, _, add *Value) { add.SetArg(1, b.Int(I64, 1)) },
		"wrong operands for FAdd": func(_ *Builder, _, add *Value) { add.Op = FAdd },
		"wrong operands for Asm":  func(_ *Builder, _, add *Value) { add.Op, add.Constraints = Asm, "=$0" },
		"not dominated":           func(_ *Builder, _, add *Value) { add.SetArg(0, add) },
		"no terminator":           func(b *Builder, x, _ *Value) { b.Not(x) },
		"out of place":            func(b *Builder, _, _ *Value) { b.Emit(Return, Void) },
		"has 1 uses but lists 0":  func(_ *Builder, _, add *Value) { add.uses = nil },
		"which is in no block":    func(b *Builder, _, _ *Value) { b.Block.Values = b.Block.Values[1:] },
	} {
		b, x, add := sum()
		if spoil(b, x, add); b.Func.Verify() == nil || !strings.Contains(b.Func.Verify().Error(), want) {
			t.Errorf("got %v, want %s", b.Func.Verify(), want)
		}
	}
	for op := Invalid; op <= Unreachable; op++ {
		if ops[op].name == "" || ops[op].check == nil {
			t.Errorf("op %d has no name or no verifier", op)
		}
	}
}

func TestCheckAsm(t *testing.T) {
	_, x, _ := sum()
	for _, c := range []struct{ template, constraints, want string }{
		{"mov.u32 $0, $1;", "=r,r", ""},
		{"mov.u32 ${0}, $1; // $$", "=r,r,~{memory}", ""},
		{"", "=$0,r", `"=$0" is not a constraint`},
		{"", "=r,", `"" is not a constraint`},
		{"", "=r", "1 constraints for 1 results and 1 arguments"},
		{"", "r,r", `its constraint is "=r", not "r"`},
		{"", "=r,f", `its constraint is "r", not "f"`},
		{"", "=r,n", `its constraint is "r", not "n"`},
		{"$2", "=r,r", "names none of the 2 operands"},
		{"$x", "=r,r", "write $$"},
	} {
		if err := CheckAsm(c.template, c.constraints, []Type{I32}, []*Value{x}); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q %q: got %v, want %q", c.template, c.constraints, err, c.want)
		}
	}
}

func TestCompute(t *testing.T) {
	nan := math.Float64bits(math.NaN())
	for _, c := range []struct {
		op         Op
		to, from   Type
		x, y, want uint64
	}{
		{Add, I8, I8, 0xff, 2, 1}, {SDiv, I8, I8, 0xf9, 2, 0xfd}, {SRem, I8, I8, 0xf9, 2, 0xff}, {UDiv, I8, I8, 1, 0, 0},
		{AShr, I16, I16, 0x8000, 15, 0xffff}, {SLt, Bool, I32, 1 << 31, 0, 1}, {SExt, I64, I8, 0x80, 0, math.MaxUint64 - 0x7f},
		{FNe, Bool, F64, nan, nan, 1}, {FLe, Bool, F64, nan, nan, 0}, {SIToFP, F32, I8, 0xff, 0, 0xbf800000},
	} {
		if got := Compute(c.op, c.to, c.from, [3]uint64{c.x, c.y}); got != c.want {
			t.Errorf("%v %#x, %#x: got %#x, want %#x", c.op, c.x, c.y, got, c.want)
		}
	}
}

func TestJoinsAndSweep(t *testing.T) {
	b := NewBuilder((&Module{}).NewFunction("k"))
	b.If(b.Bool(false), func() { b.Emit(Barrier, Void) })
	b.If(b.Func.AddParam("c", Bool).Value, func() { b.Emit(Barrier, Void) })
	b.Not(b.Func.Params[0].Value)
	b.Emit(Return, Void)
	b.Func.Sweep()
	if blocks := b.Func.Blocks; len(blocks) != 3 || len(blocks[2].Values) != 1 || b.Func.Joins()[blocks[0].ID] != blocks[2] {
		t.Errorf("got\n%v", b.Func)
	}
}
