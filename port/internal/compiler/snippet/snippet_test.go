package snippet_test

import (
	"testing"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/snippet"
)

func TestLoad(t *testing.T) {
	snippet.Check(t, compiler.Options{}, snippet.Kernel("x[0] = missing"), `^error: kernel.go:4:\d+: undefined: missing`)
	if _, err := snippet.Load(t.Context(), "", []byte("import")); err == nil {
		t.Error("a file without a package clause loads")
	}
}
