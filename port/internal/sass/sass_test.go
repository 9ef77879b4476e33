package sass

import (
	"math/rand/v2"
	"testing"
)

func TestSplitBits(t *testing.T) {
	b := at(4, 2).and(at(60, 3))
	if got := b.Place(0b1_101_10); got != 0b101<<60|0b10<<4 {
		t.Errorf("Place gives %#x", got)
	}
	if word := b.Set(^uint64(0), 0b01001); b.Get(word) != 0b01001 || word|b.Mask() != ^uint64(0) {
		t.Errorf("Set gives %#x", word)
	}
}

func TestDecodedOperandsAndAttributes(t *testing.T) {
	inst := Decode(0x5181480410212910, 0, 20)
	if inst == nil {
		t.Fatal("the word does not decode")
	}
	if got, want := inst.String(), "@!P2 FADD.RZ.S R4.CC, R2, -c[0x2][0x104];"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if inst.Guard.Reg != 2 || !inst.Guard.Not || inst.Attr(Round) != RoundZero || !inst.Has(Sync) || inst.Has(Saturate) {
		t.Errorf("got guard %+v and attributes %v", inst.Guard, inst.attrs)
	}
	d, b := inst.Operands[0], inst.Operands[2]
	if d.Reg != 4 || !d.CC || b.Kind != KindConstant || b.Bank != 2 || b.Value != 0x104 || !b.Neg {
		t.Errorf("got operands %+v", inst.Operands)
	}
}

func TestTextByArchitecture(t *testing.T) {
	for _, c := range []struct {
		word uint64
		arch int
		want string
	}{
		{0x2800440400005de4, 20, "MOV R1, c[0x1][0x100];"},
		{0x5000d00000105c00, 20, "FADD R1, R1, 2;"},
		{0x5000dfe000105c00, 20, "FADD R1, R1, +INF ;"},
		{0x4800fffffc105c03, 20, "IADD R1, R1, -0x1;"},
		{0x87fffffff0209ca5, 20, "LD.E.64 R2, [R2+-0x4];"},
		{0x8800000000205c85, 20, "LDU R1, [R2];"},
		{0xf000000004001de6, 30, "TEXDEPBAR 0x1;"},
		{0xf000000004001de6, 20, ""},
		{0x2800440400005de4 | 1<<55, 20, ""},
	} {
		got := ""
		if inst := Decode(c.word, 0, c.arch); inst != nil {
			got = inst.String()
		}
		if got != c.want {
			t.Errorf("%#016x on sm_%d: got %q, want %q", c.word, c.arch, got, c.want)
		}
	}
}

// near returns a word that differs from a row's template in a few bits.
func near(rng *rand.Rand, r *Row) uint64 {
	word := r.Template
	for range rng.IntN(8) {
		word ^= 1 << rng.IntN(64)
	}
	return word
}

func TestEveryRowDecodesSomeWord(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, r := range Rows() {
		found := r.Use&Hardware == 0
		for try := 0; try < 100_000 && !found; try++ {
			inst := Decode(near(rng, r), 0, 20+10*(try%2))
			found = inst != nil && inst.Row == r
		}
		if !found {
			t.Errorf("earlier rows hide %s %#016x", r.Name, r.Template)
		}
	}
}

// Two words with one text would mean that a bit was dropped or guessed.
func TestTextDeterminesTheWord(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	words := map[string]uint64{}
	for range 50_000 {
		word := near(rng, Rows()[rng.IntN(len(Rows()))])
		inst := Decode(word, 0, 30)
		if inst == nil || inst.Stray != 0 {
			continue
		}
		word &^= inst.ignored
		if inst.guard == unguarded {
			word &^= GuardBits.Mask() | GuardNot.Mask()
		}
		text := inst.String()
		if other, seen := words[text]; seen && other != word {
			t.Fatalf("%#016x and %#016x are both %s", word, other, text)
		}
		words[text] = word
	}
}
