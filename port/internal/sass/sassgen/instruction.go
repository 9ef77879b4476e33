// Package sassgen draws random SASS text and cubins, for hunts, tests and
// benchmarks. Instructions come from the table, and numbers favour the edges of
// their fields.
package sassgen

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sass/asm"
)

type source struct{ *rand.Rand }

func pick[T any](s source, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s source) oneIn(n int) bool { return s.IntN(n) == 0 }

// Instruction returns an instruction that the assembler accepts at the address.
func Instruction(rng *rand.Rand, address uint32) string {
	s := source{rng}
	row := pick(s, asm.Rows()...)
	for {
		if text := s.instruction(row).String(); accepts(text, address) {
			return text
		}
	}
}

func accepts(text string, address uint32) bool {
	_, ok := asm.Encode(text, address)
	return ok
}

// Kernel returns a source with one kernel of count accepted instructions.
func Kernel(rng *rand.Rand, count int) []byte {
	text := []byte("!Kernel random\n")
	for i := range count {
		text = append(append(text, Instruction(rng, uint32(8*i))...), ";\n"...)
	}
	return append(text, "!EndKernel\n"...)
}

type instruction struct {
	guard     string
	names     []string // the mnemonic and its modifiers
	operands  []string
	separator string
}

func (i instruction) String() string {
	return strings.TrimSpace(i.guard + strings.Join(i.names, ".") + " " + strings.Join(i.operands, i.separator))
}

// instruction is well formed, but a value may be just out of range.
func (s source) instruction(row *asm.Row) instruction {
	inst := instruction{names: []string{row.Name}, separator: ", "}
	if s.oneIn(4) {
		inst.guard = fmt.Sprintf("@%sP%d ", pick(s, "", "!"), s.IntN(8))
	}
	for _, g := range row.Groups {
		if g.Required || s.oneIn(2) {
			inst.names = append(inst.names, pick(s, g.Choices...).Name)
		}
	}
	for i, f := range row.Fields {
		if i >= row.MinOperands && f.Optional && s.oneIn(4) {
			continue
		}
		if f.Syntax == sass.SyntaxIndirect {
			inst.separator = " "
		}
		inst.operands = append(inst.operands, s.operand(f))
	}
	return inst
}

func (s source) operand(f asm.Field) string {
	text := s.bareOperand(f)
	has := func(form sass.Form) bool { return f.Accepts&form != 0 && s.oneIn(3) }
	switch {
	case has(sass.FormCC):
		text += ".CC"
	case text[0] == 'R' && has(sass.FormPart):
		text += pick(s, ".B1", ".B2", ".B3", ".H1")
	}
	switch {
	case has(sass.FormNeg):
		return "-" + text
	case has(sass.FormAbs):
		return "|" + text + "|"
	case !has(sass.FormNot):
		return text
	case f.Kind == sass.KindPredicate:
		return "!" + text
	}
	return "~" + text
}

func (s source) bareOperand(f asm.Field) string {
	has := func(form sass.Form) bool { return f.Accepts&form != 0 && s.oneIn(3) }
	switch {
	case f.Kind == sass.KindPredicate:
		return pick(s, "P0", "P1", "P2", "P3", "P4", "P5", "P6", "P7", "pt", "PT", "p2")
	case f.Kind == sass.KindImmediate:
		return s.number(f, f.Bits.Width())
	case f.Kind == sass.KindConstant:
		return fmt.Sprintf("c[%#x]%s", s.value(5), s.address(16))
	case f.Kind == sass.KindMemory:
		return s.address(f.Bits.Width() - 1)
	case f.Kind == sass.KindNamed && (f.Syntax != sass.SyntaxBranch || s.oneIn(2)):
		return s.name(f)
	case has(sass.FormConstant):
		return fmt.Sprintf("c[%#x][%#x]", s.value(pick(s, 4, 5)), s.value(16)&^pick[uint32](s, 0, 1, 3, 3))
	case f.Kind == sass.KindTarget || f.Kind == sass.KindNamed:
		return fmt.Sprintf("%#x", s.value(pick(s, 10, 23, 23, 32)))
	case !has(sass.FormImmediate):
		return s.register()
	case f.Kind == sass.KindEither:
		return s.number(f, f.Alt.Width())
	}
	return s.number(f, f.Bits.Width())
}

func (s source) register() string {
	switch s.IntN(8) {
	case 0:
		return "RZ"
	case 1:
		return fmt.Sprint("R", 59+s.IntN(5))
	}
	return fmt.Sprint("R", s.IntN(63))
}

func (s source) name(f asm.Field) string {
	if name := pick(s, f.Names.Source...); name != "" {
		return name
	}
	return fmt.Sprint("SR", s.value(8))
}

// value has up to width bits, or is just too large for them.
func (s source) value(width int) uint32 {
	limit := uint32(1) << width
	switch s.IntN(8) {
	case 0:
		return pick(s, 0, 1, limit-1, limit-1, limit, limit+1, limit/2, limit/2-1, limit-4)
	case 1, 2:
		return s.Uint32() & (1<<s.IntN(width+1) - 1)
	}
	return s.Uint32() & (limit - 1)
}

func (s source) address(width int) string {
	offset := fmt.Sprintf("%s%#x", pick(s, "", "", "-"), s.value(width)&^pick[uint32](s, 0, 3))
	return "[" + pick(s, s.register(), offset, s.register()+"+"+offset, s.register()+" + "+offset) + "]"
}

func (s source) number(f asm.Field, width int) string {
	value := s.value(width)
	switch kind := s.IntN(12); {
	case f.Syntax == sass.SyntaxSchedule && kind < 4:
		return fmt.Sprintf("%s%b", pick(s, "", "b"), value)
	case kind < 3:
		return fmt.Sprint(int32(value))
	case width < 20 || kind > 6:
		return fmt.Sprintf(pick(s, "%#x", "%#x", "%#X"), value)
	case kind == 3:
		return fmt.Sprintf("%#x", -value)
	case width == 32 && kind == 4:
		return pick(s, fmt.Sprintf("-%#x", value), pick(s, "H", "L")+s.long(), pick(s, "FH", "FL")+s.float())
	}
	return "F" + s.float()
}

func (s source) long() string {
	if s.oneIn(4) {
		return pick(s, "0", "-1", "+7", "9223372036854775807", "9223372036854775808", "-9223372036854775808",
			"-99999999999999999999", "2147483647", "-2147483648", "4294967296", " 12", "1e3", "0x10", "--1", "")
	}
	return fmt.Sprint(s.Int64() >> s.IntN(63) * pick[int64](s, 1, -1))
}

func (s source) float() string {
	if s.oneIn(4) {
		return pick(s, "", "-", "+", " ") + pick(s, "0", "1.", ".5", ".", "1e", "1e+", "1E-2", "1e39", "1e309", "1e-46", "1e-320",
			"3.4028235e38", "3.4028236e38", "inf", "INFINITY", "in", "nan", "NaN(0x123456789abcd)", "nan(77)", "nan(017)", "nan(09)",
			"nan(x)", "nan(99999999999999999999)", "0x1p3", "0x1.8", "0X.8P-1", "0x", "0xg", "0x1p", "0x1p9999", "1.5f", "1_0")
	}
	return fmt.Sprintf(pick(s, "%g", "%.3f", "%e"), s.NormFloat64()*pick(s, 1, 1000, 1e-20, 1e30))
}
