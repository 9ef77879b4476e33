package sassgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/sass/asm"
)

// Faults returns a kernel of near misses, each of which may be refused.
func Faults(rng *rand.Rand) []byte {
	s := source{rng}
	text := "!Kernel faults\n"
	for range 1 + s.IntN(40) {
		text += s.nearMiss() + "\n"
	}
	return []byte(text + "!EndKernel\n")
}

// Loose returns near misses that the assembler accepts. Its kernels are short,
// so that each instruction shows in a count of registers or barriers.
func Loose(rng *rand.Rand) []byte {
	s := source{rng}
	var text []byte
	for kernel := range 1 + s.IntN(12) {
		text = fmt.Appendf(text, "!Kernel k%d\n", kernel)
		for address, end := uint32(0), pick[uint32](s, 8, 8, 16); address < end; {
			if line := s.nearMiss(); accepts(line, address) {
				text, address = append(text, line+"\n"...), address+8
			}
		}
		text = append(text, "!EndKernel\n"...)
	}
	return text
}

func (s source) nearMiss() string {
	inst := s.instruction(pick(s, asm.Rows()...))
	for range s.IntN(3) {
		s.disturb(&inst)
	}
	if s.oneIn(4) {
		return s.mistype(inst.String())
	}
	return inst.String()
}

func (s source) disturb(inst *instruction) {
	other := s.instruction(pick(s, asm.Rows()...))
	name := s.IntN(len(inst.names))
	switch kind := s.IntN(12); {
	case kind == 0:
		inst.guard = pick(s, "@PZ ", "@pz ", "@!p1 ", "@pt ", "@P8 ", "@P ", "@! ", "@!P ", "@ ", "@P1x ", "@R0 ", "@!!P0 ", "@P1\t")
	case kind == 1:
		inst.names = slices.Insert(inst.names, name+1, pick(s, append(other.names, "S", "")...))
	case kind == 2 && name > 0:
		inst.names = slices.Delete(inst.names, name, name+1)
	case kind == 3:
		inst.names[name] = s.scramble(inst.names[name])
	case kind == 4 || len(inst.operands) == 0:
		inst.operands = append(inst.operands, s.oddOperand())
	case kind == 5:
		inst.operands = inst.operands[:len(inst.operands)-1]
	default:
		operand := &inst.operands[s.IntN(len(inst.operands))]
		*operand = pick(s, s.oddOperand(), s.mistype(*operand), pick(s, append(other.operands, "R1")...),
			pick(s, "-", "|", "~", "!", "--", "-|", "- ")+*operand, *operand+pick(s, " ", ".CC", ".B1", ".H1 ", ".B0", "x", "0", "|", "]"))
	}
}

func (s source) oddOperand() string {
	return pick(s, "", "-", "|", "~", "!", "--0", "-0", "-5", "-55", "0", "17", "0x", "0x0", "-0x1", "0x123456789", "0xfff7ffff", "0xfff80000",
		"0x80000000", "0x80000008", "0x81000000", "0x81000008", "0xff000008", "0xff000010", "0x800007", "0x800008", "F", "FH", "FH1", "F0", "H", "L1",
		"R", "r1", "RZ", "R63", "R100", "R007", "P", "P8", "Pt", "b", "b1", "2", strings.Repeat("0", 32), strings.Repeat("0", 33),
		"[", "[]", "[R1", "[ R1 ]", "[R1-0x4]", "[0x4+R1]", "[R1+4]", "[R1+]", "[R1+-0x80000000]", "[-0x80000001]", "[r1]",
		"c", "C[0x0][0x4]", "c[0][4]", "c [0x1] [0x4]", "c[ 0x1][0x4]", "c[0x0][R1]", "c[0x0][RZ]", "c[0x0][ RZ]", "c[0x0][0x4", "c[0x10][0x4]",
		"c[0x0][RZ+0x4]", "c[0x0]x[0x4]", "c[0x0][-0x0]", "CC", "CC.", "CC.EQ ", "CC.T", "SR", "SR0", "SRx", "SR_", "SR256", "SR-1", "SR_TID.X", "1D ", "2D")
}

// scramble often keeps a name's checksum.
func (s source) scramble(name string) string {
	if len(name) < 4 {
		return s.mistype(name)
	}
	letters := []byte(name)
	i, j := 2+s.IntN(len(name)-2), 2+s.IntN(len(name)-2)
	letters[i], letters[j] = letters[j], letters[i]
	return string(letters)
}

// mistype inserts, replaces or deletes a character.
func (s source) mistype(text string) string {
	const characters = " \t\r\x00\x7f\x80\xff.,;-+|~![]@0129afgxXFHLRZPcC_"
	at := s.IntN(len(text) + 1)
	added := s.IntN(len(characters))
	return text[:at] + pick(s, "", characters[added:added+1], characters[added:added+1]) + text[min(at+s.IntN(2), len(text)):]
}
