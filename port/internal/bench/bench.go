// Package bench measures whole processes for the benchmarks in its
// subpackages, which report ratios to a peer in the same run.
package bench

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sworn/sworn/port/internal/testenv"
)

// Cost is what one run of a program took.
type Cost struct {
	Wall time.Duration
	CPU  time.Duration
}

// Build compiles port/cmd/name as "make build" does and returns its path.
func Build(b testing.TB, name string) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), name)
	cmd := exec.Command("go", "build", "-o", path, "./port/cmd/"+name)
	cmd.Dir = testenv.Root(b)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("building %s: %v\n%s", name, err, out)
	}
	return path
}

// Original returns the path of an installed gdev program, or skips.
func Original(b testing.TB, name string) string {
	b.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("GDEV_PREFIX"), "/usr/local/gdev"), "bin", name)
	if _, err := os.Stat(path); err != nil {
		b.Skipf("no original at %s; set GDEV_PREFIX", path)
	}
	return path
}

// Run runs argv in dir once. It must succeed.
func Run(b testing.TB, dir string, argv ...string) Cost {
	b.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", argv[0], err, &stderr)
	}
	return Cost{Wall: time.Since(start), CPU: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// Medians runs the commands in turn, rounds times over, so that a change in the
// machine's load meets them all, and returns the median cost of each.
func Medians(b testing.TB, dir string, rounds int, commands ...[]string) []Cost {
	b.Helper()
	walls, cpus := make([][]time.Duration, len(commands)), make([][]time.Duration, len(commands))
	for range rounds {
		for i, argv := range commands {
			cost := Run(b, dir, argv...)
			walls[i], cpus[i] = append(walls[i], cost.Wall), append(cpus[i], cost.CPU)
		}
	}
	costs := make([]Cost, len(commands))
	for i := range costs {
		slices.Sort(walls[i])
		slices.Sort(cpus[i])
		costs[i] = Cost{Wall: walls[i][rounds/2], CPU: cpus[i][rounds/2]}
	}
	return costs
}

// PeakKiB returns the peak resident memory of argv. It goes through GNU time
// because a child of this process would inherit the benchmark's own peak.
func PeakKiB(b testing.TB, dir string, argv ...string) int {
	b.Helper()
	report := filepath.Join(b.TempDir(), "peak")
	Run(b, dir, append([]string{testenv.Tool(b, "time"), "-f", "%M", "-o", report}, argv...)...)
	text, err := os.ReadFile(report)
	if err != nil {
		b.Fatal(err)
	}
	peak, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		b.Fatal(err)
	}
	return peak
}
