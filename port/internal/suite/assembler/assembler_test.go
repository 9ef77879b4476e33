package assembler

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sass/asm"
	"github.com/sworn/sworn/port/internal/testenv"
)

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Root(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestTableCoverage requires, for each part of the table, a case that the
// witness assembled. With -v it prints the counts.
func TestTableCoverage(t *testing.T) {
	seen := map[asm.Feature]bool{}
	for _, name := range asm.Mnemonics() {
		if !strings.Contains(read(t, "snapshots", "sass2cubin", "table", name+".snap"), "\nstatus 0\n") {
			t.Fatalf("the witness refused table/%s", name)
		}
		source := read(t, "corpus", "sass2cubin", "table", name+".sass")
		if _, err := asm.Assemble([]byte(source), asm.Options{Name: name, Observe: func(f asm.Feature) { seen[f] = true }}); err != nil {
			t.Fatal(err)
		}
	}
	covered, total := map[string]int{}, map[string]int{}
	for _, f := range asm.Features() {
		kind := "rows"
		if f.Modifier != nil {
			kind = "modifiers"
		} else if f.Operand != nil {
			kind = "operand forms"
		}
		if total[kind]++; seen[f] {
			covered[kind]++
		} else {
			t.Errorf("no case has %v", f)
		}
	}
	for _, kind := range []string{"rows", "modifiers", "operand forms"} {
		t.Logf("%s: %d of %d", kind, covered[kind], total[kind])
	}
	t.Logf("mnemonics: %d, directives: %d", len(asm.Mnemonics()), len(asm.Directives()))
}

func TestDecodeOnlyMnemonicsHaveARefusedCase(t *testing.T) {
	refusals := read(t, "snapshots", "sass2cubin", "refused", "decode-only.snap")
	parsed := map[string]bool{}
	for _, name := range asm.Mnemonics() {
		parsed[name] = true
	}
	for _, r := range sass.Rows() {
		if !parsed[r.Name] && (!r.DecodeOnly() || !strings.Contains(refusals, ": "+r.Name)) {
			t.Errorf("%s is not shown to be decode-only", r.Name)
		}
	}
}

func TestEveryQuirkHasACaseAndARow(t *testing.T) {
	manual := read(t, "docs", "assembler.md")
	cases, _ := filepath.Glob(testenv.Root(t, "corpus", "sass2cubin", "quirks", "*.sass"))
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range cases {
		if name := strings.TrimSuffix(filepath.Base(path), ".sass"); !strings.Contains(manual, "| `"+name+"` |") {
			t.Errorf("docs/assembler.md has no row for %s", name)
		}
	}
}

func TestMessagesView(t *testing.T) {
	const (
		tooFew  = "Error Line 1: MOV R1\n\tInsufficient number of operands.\n"
		noLabel = "Error Line 3: !EndKernel\n\tLabel not found.\n"
		zero    = "Warning Line 1: MOV R1, 0\n\tEvaluation of constant returned zero.\nDone\n"
	)
	for _, c := range []struct {
		status, witness, port string
		same                  bool
	}{
		{"255", tooFew, "f:2:1: error: too few\n", true},
		{"255", tooFew, "f:1:1: error: too few\n", false},
		{"255", tooFew, "f:2:1: error: too few\nf:3:1: error: more\n", false},
		{"255", "No valid kernel is found in file.\n", "f:1:1: error: there is no complete kernel\n", true},
		{"255", "No valid kernel is found in file.\n", "", false},
		{"255", noLabel + tooFew, "f:2:5: error: unknown label\nf:4:1: note: the kernel ends here\n", true},
		{"0", zero, "f:2:9: warning: zero\n", true},
		{"0", zero, "", false},
	} {
		port := oracle.Result{Status: c.status, Stderr: []byte(c.port)}
		if c.status == "0" {
			port.Stdout = []byte("Done\n")
		}
		a, b := messages(oracle.Result{Status: c.status, Stdout: []byte(c.witness)}), messages(port)
		if (a == b) != c.same {
			t.Errorf("%q and %q are seen as %q and %q", c.witness, c.port, a, b)
		}
	}
}
