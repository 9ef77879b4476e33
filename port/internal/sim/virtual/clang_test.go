package virtual_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/sim/simtest"
	"github.com/sworn/sworn/port/internal/testenv"
)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// The host's processor is the witness of what LLVM's PTX must compute.
func TestCComputesWhatItDoesOnTheHost(t *testing.T) {
	const threads, words = 40, 32
	clang, host := testenv.Tool(t, "clang-19"), filepath.Join(t.TempDir(), "features")
	common := []string{"testdata/features.c", "-ffp-contract=off", "-fno-math-errno", "-fwrapv", "-Xclang", "-fforce-enable-int128"}
	output(t, clang, append(common, "-o", host, "-lm")...)
	want := strings.Fields(output(t, host))
	for _, flags := range []string{
		"--target=nvptx64 -march=sm_70 -O2", "--target=nvptx64 -march=sm_30 -O0 -g", "--target=nvptx -march=sm_53 -O1",
	} {
		t.Run(flags, func(t *testing.T) {
			source := output(t, clang, append(strings.Fields(flags+" --cuda-feature=+ptx64 -S -o -"), common...)...)
			for i, got := range simtest.Run(t, source, simtest.Threads(threads), fmt.Sprintf("u32[%d]", threads*words)) {
				if fmt.Sprint(got) != want[i] {
					t.Fatalf("word %d of thread %d is %d, want %s", i%words, i/words, got, want[i])
				}
			}
		})
	}
}
