package compiler

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/driver/opencl"
	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/toolchain"
	"github.com/sworn/sworn/port/internal/suite/compiler/witness"
	"github.com/sworn/sworn/port/internal/testenv"
)

var (
	ptx   = compiler.Options{Target: compiler.PTX, Arch: compiler.DefaultArch}
	spirv = compiler.Options{Target: compiler.SPIRV}
)

// need ends a test that cannot build for the target.
func need(t *testing.T, options compiler.Options) {
	t.Helper()
	for _, step := range toolchain.Steps(options.Target, options.Arch) {
		testenv.Tool(t, step.Tool+"-19")
	}
}

func build(t *testing.T, source []byte, options compiler.Options) *Program {
	t.Helper()
	need(t, options)
	p, err := Build(t.Context(), source, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func corpusFile(t *testing.T, name string) []byte {
	t.Helper()
	source, err := os.ReadFile(testenv.Root(t, "corpus", name))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// eachCase runs a parallel subtest for each file below a folder of the compiler's corpus.
func eachCase(t *testing.T, folder string, atLeast int, test func(t *testing.T, source []byte)) {
	t.Helper()
	count := 0
	err := fs.WalkDir(os.DirFS(testenv.Root(t, "corpus", "gokern")), folder, func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path, ".go"); ok {
			count++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, corpusFile(t, filepath.Join("gokern", path)))
			})
		}
		return err
	})
	if err != nil || count < atLeast {
		t.Errorf("%s has %d cases, want at least %d; %v", folder, count, atLeast, err)
	}
}

func plainReport(t *testing.T, source []byte) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if err := witness.Run(t.Context(), source, &stdout, &stderr); err != nil {
		t.Fatalf("as plain Go: %v\n%s", err, &stderr)
	}
	return stdout.String()
}

// agree runs the source on the target's device, and compares each launch with a report.
func agree(t *testing.T, source []byte, options compiler.Options, want string) {
	t.Helper()
	if options.Target == compiler.SPIRV {
		if _, err := opencl.Devices(); err != nil {
			testenv.Missing(t, err.Error())
		}
	}
	var got strings.Builder
	if err := build(t, source, options).Run(&got); err != nil {
		t.Fatal(err)
	}
	gotLaunches, wantLaunches := strings.Split(got.String(), "== "), strings.Split(want, "== ")
	if len(gotLaunches) != len(wantLaunches) {
		t.Fatalf("%d launches, want %d", len(gotLaunches)-1, len(wantLaunches)-1)
	}
	for i, want := range wantLaunches {
		gotLines, wantLines := strings.Split(gotLaunches[i], "\n"), strings.Split(want, "\n")
		for j := range min(len(gotLines), len(wantLines)) {
			if gotLines[j] != wantLines[j] {
				t.Errorf("%s\nwith %+v:\n%s\nas plain Go:\n%s", wantLines[0], options, gotLines[j], wantLines[j])
				break
			}
		}
	}
}
