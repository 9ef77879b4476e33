package dis

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/testenv"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestListingsOfCuobjdump(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(read(t, testenv.Shared(t, "public/listings/sm30.tsv")))), "\n")[1:]
	same := 0
	for _, row := range rows {
		columns := strings.Split(row, "\t")
		if got := strings.TrimSuffix(succeed(t, "", "--address", columns[0], "--word", columns[1]), "\n"); got == columns[2] {
			same++
		} else {
			t.Errorf("%s: got %q, want %q", columns[1], got, columns[2])
		}
	}
	t.Logf("%d of %d rows have NVIDIA's text", same, len(rows))
}

// nvidiaCubins are other projects' files, which neither the repository nor CI has.
func nvidiaCubins(t *testing.T) []string {
	t.Helper()
	dir := os.Getenv("SWORN_NVIDIA_CUBINS")
	if dir == "" {
		t.Skip("SWORN_NVIDIA_CUBINS names no folder of NVIDIA-built cubins")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.cubin"))
	if len(paths) == 0 {
		t.Fatalf("no cubins in %s", dir)
	}
	return paths
}

func TestNVIDIACubinsDecode(t *testing.T) {
	paths := nvidiaCubins(t)
	var words, raw int
	for _, path := range paths {
		for line := range strings.Lines(succeed(t, "", path)) {
			if strings.Contains(line, "/* 0x") {
				words++
			}
			if strings.Contains(line, ".dword") {
				raw++
				t.Logf("%s: %s", filepath.Base(path), strings.TrimSpace(line))
			}
		}
	}
	t.Logf("%d of %d words in %d cubins decode", words-raw, words, len(paths))
	if raw*200 > words {
		t.Error("fewer than 99.5% of the words decode")
	}
}

func TestNVIDIACubinsAssembleAgain(t *testing.T) {
	for _, path := range nvidiaCubins(t) {
		_, before, err := open(read(t, path), "")
		if err != nil {
			t.Fatal(err)
		}
		if len(before) == 0 {
			continue // a source needs a kernel
		}
		after := assemble(t, succeed(t, "", "--source", path)).Kernels
		if len(after) != len(before) {
			t.Fatalf("%s: %d kernels became %d", path, len(before), len(after))
		}
		for i, k := range after {
			if k.Name != before[i].name || !bytes.Equal(k.Code, before[i].code) {
				t.Errorf("%s: kernel %s changed", path, before[i].name)
			}
		}
	}
}
