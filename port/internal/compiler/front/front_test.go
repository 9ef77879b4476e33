package front_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/snippet"
)

func TestDeclarations(t *testing.T) {
	for declarations, want := range map[string]string{
		"//gpu:kernal\nfunc K() {}":                                              "error: kernel.go:2:1: unknown directive",
		"//gpu:kernel\nvar K = func() {}":                                        "error: kernel.go:2:1: .* directly above a function",
		"//gpu:kernel\nfunc K()":                                                 "error: kernel.go:3:6: .*body",
		"//gpu:kernel\nfunc K() {":                                               "error: kernel.go:3:11: expected",
		"//gpu:kernel\nfunc printf() {}":                                         "error: .* cannot be named printf",
		"//gpu:kernel\nfunc K(s string) {}":                                      "error: .* a string cannot be passed",
		"//gpu:kernel\nfunc K() { f() }\nfunc f() { _ = 1 + true }":              "error: kernel.go:4:",
		"//gpu:kernel\nfunc K() {}\nfunc f() { _ = 1 + true }":                   "!error",
		"type A int\n//gpu:kernel\nfunc (A) B() {}\n//gpu:kernel\nfunc A_B() {}": "error: .* another kernel has the entry name A_B",
	} {
		snippet.Check(t, compiler.Options{}, declarations, want)
	}
	if _, err := snippet.Compile(t.Context(), "func K() {}", compiler.Options{}); !errors.Is(err, compiler.ErrNoKernels) {
		t.Errorf("without a kernel: %v", err)
	}
}

func TestParams(t *testing.T) {
	p, err := snippet.Load(t.Context(), "", []byte("package k\ntype S struct { a int8; x []int16; p *float64 }\n//gpu:kernel\nfunc (s S) Run(_ bool, y []S2) {}\ntype S2 [3]byte"))
	if err != nil {
		t.Fatal(err)
	}
	got := p.Kernels[0].Name + " " + p.Kernels[0].Entry
	for _, param := range p.Kernels[0].Params {
		got += fmt.Sprintf(", %s %s %d %t %d", param.Name, param.Kind, param.Size, param.Field, param.Offset)
	}
	if want := "S.Run S_Run, s value 40 false 0, s.x slice 2 true 8, s.p pointer 8 true 32, arg1 value 1 false 0, y slice 3 false 0"; got != want {
		t.Errorf("got %s", got)
	}
}
