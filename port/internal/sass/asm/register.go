package asm

import (
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
)

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func looksLikeRegister(text string) bool  { return lower(charAt(text, 0)) == 'r' }
func looksLikeConstant(text string) bool  { return lower(charAt(text, 0)) == 'c' }
func looksLikePredicate(text string) bool { return text[0] == '!' || lower(text[0]) == 'p' }

// register reads at most two digits. Quirk loose-operands: R100 is R10.
func (a *assembler) register(text string) uint32 {
	if strings.HasPrefix(text, "RZ") {
		return sass.RZ
	}
	if charAt(text, 0) != 'R' || !isDigit(charAt(text, 1)) {
		a.failf("%s is not a register; write R0 to R62, or RZ", quote(text))
		return sass.RZ
	}
	number := uint32(text[1] - '0')
	if isDigit(charAt(text, 2)) {
		number = number*10 + uint32(text[2]-'0')
	}
	if number >= sass.RZ {
		a.failf("there is no register R%d; write R0 to R62, or RZ", number)
	}
	return number
}

// count adds width registers, from first on, to those that the kernel needs.
func (a *assembler) count(first, width uint32) {
	switch {
	case first == sass.RZ:
	case first+width > sass.RZ:
		a.failf("%d registers from R%d on do not exist; write R%d or lower", width, first, sass.RZ-width)
	default:
		a.unit.registers = max(a.unit.registers, first+width)
	}
}

// countWideConversion misses a register that has a sign or bars.
func (a *assembler) countWideConversion(operand token) {
	if looksLikeRegister(operand.text) {
		a.count(a.register(a.at(operand)), 2)
	}
}

// countWideAtomic has the quirk atomic-count: the upper half goes uncounted if
// the lower half is already in use.
func (a *assembler) countWideAtomic(operands []token) {
	const addressOperand = 1
	var highest uint32
	for i, operand := range operands {
		if i == addressOperand {
			continue
		}
		if number := a.register(a.at(operand)); number != sass.RZ {
			highest = max(highest, number)
		}
	}
	if highest >= a.unit.registers {
		a.unit.registers = highest + 2
	}
}

// width is the number of registers that an operand covers.
func (a *assembler) width(f Field) uint32 {
	isData := f.Syntax == sass.SyntaxData
	switch size := sass.SizeBits.Get(a.word); {
	case f.Pair, isData && size == sass.Size64:
		return 2
	case isData && size == sass.Size128:
		return 4
	}
	return 1
}

// encodeRegister stores a register in bits and reads the suffix that f allows.
func (a *assembler) encodeRegister(f Field, bits sass.Bits, text string) {
	number := a.register(text)
	a.count(number, a.width(f))
	a.word = bits.Set(a.word, uint64(number))
	switch _, suffix, found := strings.Cut(text, "."); {
	case found && f.Accepts&sass.FormPart != 0:
		a.encodePart(f, trimEnd("."+suffix))
	case f.Accepts&sass.FormCC != 0 && strings.HasPrefix(suffix, "CC"):
		a.word |= f.CC.Mask()
	}
}

// encodePart adds a selector to the operand's type, which has the same bits.
func (a *assembler) encodePart(f Field, suffix string) {
	const halfType = 4
	switch part := slices.Index(sass.Parts[:], suffix); {
	case part < 0:
		a.failf("unknown part %s; write .B1, .B2, .B3 or .H1", quote(suffix))
	case f.Part.Get(a.word) != uint64(part&halfType):
		a.failf("%s does not fit the operand's type; bytes need U8 or S8, and VADD's halves U16 or S16", suffix)
	default:
		a.word |= f.Part.Place(uint64(part))
	}
}

func (a *assembler) encodePredicate(f Field, text string) {
	number := charAt(text, 1) - '0'
	if lower(charAt(text, 1)) == 't' {
		number = sass.PT
	}
	if lower(charAt(text, 0)) != 'p' || number > sass.PT {
		a.failf("%s is not a predicate; write P0 to P7, or pt", quote(text))
	}
	a.word = f.Bits.Set(a.word, uint64(number))
}
