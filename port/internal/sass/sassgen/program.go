package sassgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/sass/asm"
)

// Program returns a source with directives, labels, constants and comments.
// About half are well formed; the others have a few lines disturbed.
func Program(rng *rand.Rand) []byte {
	s := source{rng}
	lines := s.program()
	for range pick(s, 0, 0, 0, 1, 1, 2, 4) {
		lines = s.disturbLine(lines)
	}
	var text []byte
	newline := pick(s, "\n", "\n", "\r\n")
	for _, line := range lines {
		if s.oneIn(12) {
			line = pick(s, "\t"+line, line+" // note", line+"/* a */", "/**/ "+line, "/*/ a\n b // */"+line, "\n"+line, "\xef\xbb\xbf"+line)
		}
		text = append(text, line+newline...)
	}
	if s.oneIn(5) {
		return text[:len(text)-1]
	}
	return text
}

func (s source) program() (lines []string) {
	for range s.IntN(3) {
		lines = append(lines, pick(s, "!Arch sm_20", "!Arch sm_21", "!Arch sm_30", "!Machine 64", "!Machine 32", "!SelfDebug Off"))
	}
	if s.oneIn(3) {
		lines = append(lines, s.constants()...)
	}
	for range 1 + s.IntN(3) {
		lines = append(lines, s.kernel()...)
	}
	return lines
}

func (s source) count(width int) string {
	return fmt.Sprintf(pick(s, "%d", "%#x", "%#X"), s.value(width))
}

func (s source) constants() []string {
	lines := []string{"!Constant2 " + pick(s, "256", "0x100", "0X101", "70", "64")}
	for range s.IntN(4) {
		kind := pick(s, "int", "long", "float", "double", "mixed")
		lines = append(lines, "!Constant "+kind+" "+s.count(5))
		for range s.IntN(3) {
			values := make([]string, 1+s.IntN(4))
			for i := range values {
				values[i] = pick(s, s.long(), s.float())
				if kind == "mixed" {
					values[i] = pick(s, s.count(32), "F"+s.float(), "FH"+s.float(), "FL"+s.float(), "H"+s.long(), "L"+s.long(), "", "-0x5")
				}
			}
			lines = append(lines, strings.Join(values, pick(s, ",", ", ")))
		}
		lines = append(lines, "!EndConstant")
	}
	return lines
}

func (s source) kernel() []string {
	// The last three have one hash.
	labels := []string{"a", "L1", "loop", "$Lt_0_1026", "nameAA_end", "nameBB_end", "nameCC_end"}
	s.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
	labels = labels[:1+s.IntN(4)]
	var body []string
	for _, label := range labels {
		body = append(body, "!Label "+label)
	}
	for range s.IntN(12) {
		line := pick(s, Instruction(s.Rand, 0), s.resource(), s.branch(pick(s, labels...)), pick(s, "!Align 0", "!Align 8", "NOP; NOP;@P1 EXIT;"),
			fmt.Sprintf("!RawInstruction %#x", s.Uint32())+pick(s, "", fmt.Sprintf(" %#x", s.Uint32())))
		body = slices.Insert(body, s.IntN(len(body)+1), line)
	}
	return slices.Concat([]string{"!Kernel " + pick(s, "k", "saxpy", "_Z3addPfS_", "a.b", fmt.Sprint("k", s.IntN(1000)))}, body, []string{"!EndKernel"})
}

func (s source) branch(label string) string {
	return pick(s, "BRA", "@!P1 BRA.U", "BRA CC.NE,", "JMP", "CAL", "JCAL", "SSY", "PBK", "PCNT", "PRET", "PLONGJMP", "BRX R2") + " !" + label + pick(s, "", ";", " ;")
}

func (s source) resource() string {
	return pick(s, "!Param 4", "!Param 8 "+s.count(2), fmt.Sprint("!Param ", 4*s.value(4)), "!Param E 1 8 2 4", fmt.Sprint("!Param E ", s.value(4), " ", s.value(3)),
		"!Shared "+s.count(16), "!Local "+s.count(pick(s, 8, 32)), "!MinStack "+s.count(12), "!MinFrame "+s.count(12),
		"!RegCount "+s.count(6), "!BarCount "+s.count(pick(s, 4, 7)))
}

func (s source) disturbLine(lines []string) []string {
	at := s.IntN(len(lines))
	switch line := lines[at]; s.IntN(8) {
	case 0:
		lines[at] = ""
	case 1:
		return slices.Insert(lines, s.IntN(len(lines)+1), line)
	case 2:
		lines[at] = line + pick(s, " ", "  ", " 1", ";", "/*", " /* a */ NOP")
	case 3, 4:
		lines[at] = s.mistype(line)
	default:
		return slices.Insert(lines, at+s.IntN(2), pick(s, s.oddDirective(), s.oddDirective(), s.nearMiss(), "!SelfDebug On"))
	}
	return lines
}

func (s source) oddDirective() string {
	name := pick(s, asm.Directives()...)
	line := "!" + pick(s, name, name, name, s.scramble(name), " "+name)
	for range pick(s, 0, 1, 1, 1, 2, 2, 3) {
		line += " " + pick(s, s.count(8), s.count(6), s.count(16), s.long(), "E", "int", "mixed", "0", "4", "8", "-4", "256", "0X", "1X", "0x", "On", "32", "sm_20", "a")
	}
	return line
}
