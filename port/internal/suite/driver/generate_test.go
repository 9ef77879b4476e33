package driver

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sworn/sworn/oracle"
)

func runProbe(t *testing.T, archive []byte) (status int, output string) {
	t.Helper()
	dir := t.TempDir()
	for _, file := range txtar.Parse(archive).Files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	status = probeMain(t.Context(), oracle.Call{Args: []string{"calls"}, Dir: dir, Stdout: &out, Stderr: &out})
	return status, out.String()
}

func TestGeneratedCasesReachTheCard(t *testing.T) {
	launched := 0
	for seed := range uint64(20) {
		status, output := runProbe(t, generate(rand.New(rand.NewPCG(seed, 0))))
		if status != 0 {
			t.Errorf("seed %d: status %d\n%s", seed, status, output)
		}
		if strings.Contains(output, "  launch 1: ") {
			launched++
		}
	}
	if launched < 15 {
		t.Errorf("only %d of 20 cases launched a kernel", launched)
	}
}

func TestMistakeInACaseHasItsLine(t *testing.T) {
	for calls, want := range map[string]string{
		"sync\n":                      "calls:1: no card is open",
		"open gtx580\n\nfree p\n":     `calls:3: no call has made "p"`,
		"open gtx580\nalloc p\n":      "calls:2: a word is missing",
		"open gtx580\nunload m\n":     `calls:2: no call has made "m"`,
		"open gtx580\nreset device\n": `calls:2: no call "reset"`,
	} {
		if status, output := runProbe(t, []byte("-- calls --\n"+calls)); status != 2 || !strings.Contains(output, want) {
			t.Errorf("%q: status %d\n%s", calls, status, output)
		}
	}
}
