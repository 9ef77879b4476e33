package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// memoryKiB stops a fault that allocates for ever before it harms the machine.
const memoryKiB = 4 << 20

// replayAll builds the Golden test of a package with the faults, and notes which it catches.
func replayAll(ctx context.Context, root, pkg string, faults []*fault, jobs int) error {
	dir, err := os.MkdirTemp("", "mutant-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover harms no result
	overlay, err := plant(dir, faults)
	if err != nil {
		return err
	}
	test := filepath.Join(dir, "golden.test")
	build := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", test, pkg)
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building with the faults: %w\n%s", err, out)
	}
	replay := func(ctx context.Context, f *fault, id int) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "sh", "-c", `ulimit -v `+strconv.Itoa(memoryKiB)+`; exec "$@"`, "sh",
			test, "-test.run=Golden/"+f.area.suites, "-test.failfast", "-test.timeout=10m", "-test.v="+strconv.FormatBool(id == 0))
		cmd.Dir, cmd.Env = filepath.Join(root, pkg), append(os.Environ(), switchVariable+"="+strconv.Itoa(id), "GOMAXPROCS=1")
		return cmd.CombinedOutput()
	}
	for _, f := range slices.CompactFunc(slices.Clone(faults), func(a, b *fault) bool { return a.area == b.area }) {
		if out, err := replay(ctx, f, 0); err != nil || !bytes.Contains(out, []byte("--- PASS: TestGolden/")) {
			return fmt.Errorf("the %s's replay must run and pass with no fault on:\n%s", f.area.name, out[max(0, len(out)-2000):])
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	var done atomic.Int32
	for _, f := range faults {
		group.Go(func() error {
			_, err := replay(ctx, f, f.id)
			if n := done.Add(1); n%50 == 0 && ctx.Err() == nil {
				fmt.Fprintf(os.Stderr, "%d/%d\n", n, len(faults))
			}
			if _, f.caught = errors.AsType[*exec.ExitError](err); f.caught {
				return ctx.Err()
			}
			return err
		})
	}
	return group.Wait()
}

// summarize lists the survivors and returns the percentage caught.
func summarize(w io.Writer, faults []*fault) float64 {
	type score struct{ caught, all int }
	const total = "all"
	scores := map[string]score{}
	for _, f := range faults {
		for _, name := range []string{"in the " + f.area.name, "by " + f.kind, total} {
			s := scores[name]
			if s.all++; f.caught {
				s.caught++
			}
			scores[name] = s
		}
		if !f.caught {
			fmt.Fprintf(w, "survived %s: %s  ->  %s\n", f.place, oneLine(f.was), oneLine(f.becomes))
		}
	}
	percent := func(s score) float64 { return float64(1000*s.caught/s.all) / 10 }
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(scores))) {
		fmt.Fprintf(w, "%-18s caught %4d of %4d  %5.1f%%\n", name, scores[name].caught, scores[name].all, percent(scores[name]))
	}
	return percent(scores[total])
}

func oneLine(source string) string {
	const most = 110
	line := strings.Join(strings.Fields(source), " ")
	if len(line) > most {
		return strings.ToValidUTF8(line[:most], "") + "…"
	}
	return line
}
