package sassgen

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass/asm"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func assembles(source []byte) bool {
	_, err := asm.Assemble(source, asm.Options{})
	return err == nil
}

func loads(data []byte) bool {
	_, err := cubin.Load(data)
	return err == nil
}

func TestGeneratorsAreSeededAndReachBothVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		generate    func(*rand.Rand) []byte
		accepted    func([]byte) bool
		least, most int // of 100
	}{
		"Kernel":  {func(rng *rand.Rand) []byte { return Kernel(rng, 20) }, assembles, 100, 100},
		"Loose":   {Loose, assembles, 80, 100},
		"Faults":  {Faults, assembles, 0, 20},
		"Program": {Program, assembles, 20, 80},
		"Cubin":   {Cubin, loads, 50, 99},
	} {
		accepted := 0
		for seed := range 100 {
			input := c.generate(seeded(seed))
			if !bytes.Equal(input, c.generate(seeded(seed))) {
				t.Fatalf("%s gives two inputs for seed %d", name, seed)
			}
			if c.accepted(input) {
				accepted++
			}
		}
		if accepted < c.least || accepted > c.most {
			t.Errorf("%s: %d of 100 are accepted, want %d to %d", name, accepted, c.least, c.most)
		}
	}
}

func TestKernelDrawsFromTheWholeTable(t *testing.T) {
	seen := map[asm.Feature]bool{}
	if _, err := asm.Assemble(Kernel(seeded(1), 100_000), asm.Options{Observe: func(f asm.Feature) { seen[f] = true }}); err != nil {
		t.Fatal(err)
	}
	for _, f := range asm.Features() {
		if !seen[f] {
			t.Errorf("never drawn: %v", f)
		}
	}
}
