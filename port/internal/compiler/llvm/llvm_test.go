package llvm

import (
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

func export(target ir.Target, fill func(b *ir.Builder, p *ir.Value)) (string, error) {
	m := &ir.Module{Target: target}
	b := ir.NewBuilder(m.NewFunction("K"))
	fill(b, b.Func.AddParam("größe", ir.Ptr).Value)
	b.Emit(ir.Return, ir.Void)
	m.Kernels = append(m.Kernels, b.Func)
	return Export(m)
}

func TestExport(t *testing.T) {
	text, err := export(ir.SPIRV, func(b *ir.Builder, p *ir.Value) {
		b.Store(p, b.Float(ir.F32, 0.1))
		b.Load(ir.I8, b.Addr(b.Func.Module.Text(ir.Literal, "a\"\\\n")))
		table := b.Func.Module.NewObject(ir.Table, "long", 2*(maxElements+1), 2)
		table.Data = make([]byte, table.Size)
		b.Load(ir.I16, b.Addr(table))
	})
	for _, want := range []string{
		"define spir_kernel void @K(ptr addrspace(1) %gr__e.0)",
		"store float 0x3FB99999A0000000, ptr addrspace(1) %gr__e.0, align 4",
		`addrspace(2) constant [5 x i8] c"a\22\5C\0A\00"`,
		"constant { [32768 x i16], [1 x i16] }",
	} {
		if err != nil || !strings.Contains(text, want) {
			t.Errorf("no %s; %v", want, err)
		}
	}
}

func TestGoLevelOpIsAnError(t *testing.T) {
	if _, err := export(ir.PTX, func(b *ir.Builder, _ *ir.Value) { b.Emit(ir.Barrier, ir.Void) }); err == nil || !strings.Contains(err.Error(), "not been lowered") {
		t.Errorf("got %v", err)
	}
}
