package machine

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass/asm"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

func code(t *testing.T, text string) (words []byte) {
	t.Helper()
	for statement := range strings.SplitSeq(text, "; ") {
		word, ok := asm.Encode(statement, uint32(len(words)))
		if !ok {
			t.Fatalf("cannot assemble %s", statement)
		}
		words = binary.LittleEndian.AppendUint64(words, word)
	}
	return words
}

// relocatable is laid out as NVIDIA's compiler does it: the addresses of a counter and of a
// format are in bank 14. Kernel "count" sets the counter through a function; "greet" prints.
func relocatable(t *testing.T) *cubin.Module {
	counter := cubin.Symbol{Name: "counter", Section: cubin.SectionGlobal, Value: 4, Size: 4}
	format := cubin.Symbol{Name: "format", Section: cubin.SectionGlobalInit, Size: 4}
	scale := cubin.Symbol{Name: "scale", Section: bankPrefix + "2", Size: 4}
	m := &cubin.Module{
		Arch: 20, Addresses64: true, GlobalSize: 8, GlobalInit: []byte("hi\n\x00"), Symbols: []cubin.Symbol{counter, format, scale},
		Kernels: []*cubin.Kernel{
			{Name: "store", Code: code(t, "MOV R2, c[0xe][0x0]; MOV R3, c[0xe][0x4]; MOV R0, c[0x2][0x0]; ST.E [R2], R0; EXIT")},
			{Name: "call", Code: code(t, "JCAL 0x0; MOV R2, c[0xe][0x0]; ST [R2], R0; EXIT")},
			{Name: "helper", Code: code(t, "MOV32I R0, 0x7; RET")},
			{Name: "greet", Code: code(t, "MOV R4, c[0xe][0x8]; JCAL 0x0; EXIT")},
		},
		Relocations: []cubin.Relocation{
			{Section: bankPrefix + "14", Bank: 14, Type: cubin.Address64, Symbol: counter},
			{Section: bankPrefix + "14", Bank: 14, Offset: 8, Type: cubin.Address32, Symbol: format},
			{Kernel: "call", Bank: -1, Type: cubin.CallTarget, Symbol: cubin.Symbol{Name: "helper", Section: cubin.TextPrefix + "helper"}},
			{Kernel: "greet", Bank: -1, Offset: 8, Type: cubin.CallTarget, Symbol: cubin.Symbol{Name: "vprintf"}},
		},
	}
	m.Banks[2], m.Banks[14] = []byte{42, 0, 0, 0}, make([]byte, 12)
	return m
}

func TestRelocations(t *testing.T) {
	for _, c := range []struct {
		kernel           string
		counter          byte
		printed, refusal string
	}{
		{"store", 42, "", "store at offset 0 of counter (.nv.constant14+0x0), whose address was never filled in"},
		{"call", 7, "", "function helper"},
		{"greet", 0, "hi\n", "function vprintf"},
	} {
		for _, relocate := range []bool{false, true} {
			var memory engine.Memory
			var printed strings.Builder
			module, err := loadModule(&memory, relocatable(t), Options{File: "k", Relocate: relocate})
			if err != nil || len(module.Kernels) != 3 {
				t.Fatalf("want three kernels: %v", err)
			}
			kernel, _ := module.Kernel(c.kernel)
			_, err = memory.Run(t.Context(), kernel, engine.Launch{Grid: engine.Dim{X: 1}, Block: engine.Dim{X: 1}, Stdout: &printed})
			symbol, _ := module.Symbol("counter")
			counter, _ := memory.Bytes(symbol.Addr, symbol.Size)
			fault, _ := errors.AsType[*engine.Fault](err)
			if relocate && (err != nil || counter[0] != c.counter || printed.String() != c.printed) {
				t.Errorf("%s: error %v, counter %v, printed %q", c.kernel, err, counter, &printed)
			}
			if !relocate && (fault == nil || fault.Kind != engine.Unrelocated || !strings.Contains(fault.Detail, c.refusal)) {
				t.Errorf("%s without relocation: got %v, want %q", c.kernel, err, c.refusal)
			}
			if err := memory.Unload(module); err != nil || memory.Used() != 0 {
				t.Errorf("%d bytes stay in use: %v", memory.Used(), err)
			}
		}
	}
}
