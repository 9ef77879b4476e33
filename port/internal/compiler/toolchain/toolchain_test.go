package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/testenv"
)

func doctor(t *testing.T, wantOK bool, want ...string) {
	t.Helper()
	var out strings.Builder
	ok := Doctor(t.Context(), &out)
	for _, text := range want {
		if ok != wantOK || !strings.Contains(out.String(), text) {
			t.Errorf("want %t and %q, got %t and\n%s", wantOK, text, ok, &out)
		}
	}
}

func TestDoctorFindsTheTools(t *testing.T) {
	doctor(t, true, "ok       "+testenv.Tool(t, "llc-19")+", version 19.", "ok       "+testenv.Tool(t, "llvm-spirv-19"))
}

func TestDoctorSaysWhatToInstall(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", "")
	t.Setenv(Variable, dir)
	doctor(t, false, "missing  opt is not on PATH", "apt install llvm-19")

	old := "#!/bin/sh\necho 'LLVM version 14.0.6' >&2; exit 1\n"
	if err := os.WriteFile(filepath.Join(dir, "opt"), []byte(old), 0o700); err != nil {
		t.Fatal(err)
	}
	doctor(t, false, "unusable "+dir, "version 14.0.6", "apt install llvm-19")
	if _, err := Build(t.Context(), ir.PTX, 50, ""); err == nil || !strings.Contains(err.Error(), "gokern doctor") || !strings.Contains(err.Error(), "14.0.6") {
		t.Errorf("a failed step must pass on the tool's words: %v", err)
	}
}
