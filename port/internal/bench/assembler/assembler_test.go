// Package assembler times sass2cubin against the original.
package assembler

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/sworn/sworn/port/internal/bench"
	"github.com/sworn/sworn/port/internal/sass/sassgen"
)

// BenchmarkSass2cubin assembles one kernel of 100,000 instructions drawn from
// the whole table. It also requires both programs to write the same bytes.
func BenchmarkSass2cubin(b *testing.B) {
	const instructions, rounds = 100_000, 15
	original := []string{bench.Original(b, "sass2cubin"), "in.sass", "-o", "original.cubin"}
	port := []string{bench.Build(b, "sass2cubin"), "in.sass", "-o", "port.cubin"}
	dir := b.TempDir()
	source := sassgen.Kernel(rand.New(rand.NewPCG(1, 0)), instructions)
	if err := os.WriteFile(filepath.Join(dir, "in.sass"), source, 0o666); err != nil {
		b.Fatal(err)
	}

	var costs []bench.Cost
	for b.Loop() {
		costs = bench.Medians(b, dir, rounds, original, port)
	}
	if !bytes.Equal(read(b, dir, "original.cubin"), read(b, dir, "port.cubin")) {
		b.Fatal("the cubins differ")
	}
	b.ReportMetric(float64(costs[1].Wall), "ns/op")
	b.ReportMetric(float64(costs[0].Wall)/float64(costs[1].Wall), "speedup")
	b.ReportMetric(float64(costs[0].CPU)/float64(costs[1].CPU), "cpu-speedup")
	b.ReportMetric(float64(bench.PeakKiB(b, dir, port...))/float64(bench.PeakKiB(b, dir, original...)), "memory-ratio")
}

func read(b *testing.B, dir, name string) []byte {
	b.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		b.Fatal(err)
	}
	return data
}
