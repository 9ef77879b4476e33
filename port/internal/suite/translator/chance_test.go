package translator

import (
	"os"
	"testing"

	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/internal/testenv"
)

func TestOnlyChanceExcusesADifference(t *testing.T) {
	const irreducible = "ptx2sass: ocelot/analysis/implementation/ControlTree.cpp:745: " +
		"void analysis::ControlTree::_structural_analysis(Node*): Assertion `changed' failed.\n"
	for _, c := range []struct {
		name, status, stderr string
		want                 bool
	}{
		{"faults/copying-ends-either-way", "134", irreducible, true},
		{"faults/copying-ends-either-way", "134", "another assert", false},
		{"faults/copying-ends-either-way", "0", "", false},
		{"faults/few-copies-end-either-way", "134", irreducible, true},
		{"select/or", "134", irreducible, false},
		{"select/or", "0", "", false},
	} {
		input, err := os.ReadFile(testenv.Root(t, "corpus", "ptx2sass", c.name+".ptx"))
		if err != nil {
			t.Fatal(err)
		}
		if got := anotherHeapEndsSo(input, oracle.Result{Status: c.status, Stderr: []byte(c.stderr)}, oracle.Result{}); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
