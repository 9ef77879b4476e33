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
		"//gpu:kernel\nfunc printf() {}":                                         "void @go_printf",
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

func TestHostCodeThatChangesATable(t *testing.T) {
	const helpers = `
type T [2]int32
func (t *T) set() { t[0] = 1 }
func (t *T) get() int32 { return t[0] }
func fill[E any](s []E) { clear(s[1:]) }
func pass(s []int32) { fill(s) }
func sum(s []int32) (n int32) { for ; len(s) > 0; s = s[1:] { n += s[0] }; return n }`
	const changed, fine = "error: .* v is not read-only, because host code changes it", "!error"
	for host, want := range map[string]string{
		"var v = T{1, 2}; func main() { v.set() }":                       changed,
		"var v = T{1, 2}; func main() { pass(v[:]) }":                    changed,
		"var v = T{1, 2}; func main() { p := &v; p[1]++ }":               changed,
		"var v = T{1, 2}; var view = v[1:]; func main() { view[0] = 3 }": changed,
		"var v T; func main() { elsewhere(&v) }":                         changed,
		"var v = T{1, 2}; func main() { v.get(); sum(v[:]) }":            fine,
		"var v = T{1, 2}; func main() { c := v; c.set(); pass(c[:]) }":   fine,
		"var v = T{1, 2}; func main() { s := v[:]; s = s[1:]; sum(s) }":  fine,
		"var v T; func init() { pass(v[:]) }; func main() { sum(v[:]) }": fine,
	} {
		snippet.Check(t, compiler.Options{}, host+helpers+snippet.Kernel("x[0] = v[n]"), want)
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
