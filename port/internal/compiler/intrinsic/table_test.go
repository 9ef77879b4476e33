package intrinsic

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// A row with a misspelt name would never be used, and nothing else would say so.
func TestEveryRowNamesAFunction(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, layout.GPU, "math", "math/bits", "sync/atomic")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			names = append(names, p.Types.Path()+"."+name)
			if named, ok := p.Types.Scope().Lookup(name).Type().(*types.Named); ok {
				for method := range named.Methods() {
					names = append(names, method.FullName())
				}
			}
		}
	}
	for name, row := range byName {
		if !slices.Contains(names, name) || row.PTX == nil || strings.HasPrefix(name, "sync/") && row.SPIRV == nil {
			t.Errorf("%s is no function, or lacks a lowering", name)
		}
	}
}
