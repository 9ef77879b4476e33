package asm

import (
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
)

// encodeOperand ORs most fields into the word, as the original does, so fields
// that overlap in its rules mix in the same way.
func (a *assembler) encodeOperand(f Field, whole string) {
	a.statement.encoded = append(a.statement.encoded, written{f, whole})
	text := a.encodePrefix(f, whole)
	switch f.Kind {
	case sass.KindRegister:
		a.encodeRegister(f, f.Bits, text)
	case sass.KindPredicate:
		a.encodePredicate(f, text)
	case sass.KindImmediate:
		a.encodeImmediate(f, text)
	case sass.KindConstant:
		a.encodeIndexedConstant(f, text)
	case sass.KindMemory:
		a.encodeMemory(f, text)
	case sass.KindTarget:
		a.encodeTarget(f, text)
	case sass.KindNamed:
		a.encodeNamed(f, text)
	case sass.KindFlexible:
		a.encodeFlexible(f, text, len(text) < len(whole))
	case sass.KindThird:
		a.encodeThird(f, text, len(text) < len(whole))
	case sass.KindEither:
		a.encodeEither(f, text)
	}
}

// encodePrefix takes off one operator that the field has. A closing bar is
// never looked for.
func (a *assembler) encodePrefix(f Field, text string) string {
	var form sass.Form
	var flag sass.Bits
	switch c := text[0]; {
	case c == '-':
		form, flag = sass.FormNeg, f.Neg
	case c == '|':
		form, flag = sass.FormAbs, f.Abs
	case c == '!' && f.Kind == sass.KindPredicate, c == '~' && f.Kind != sass.KindPredicate:
		form, flag = sass.FormNot, f.Not
	}
	if f.Accepts&form == 0 {
		return text
	}
	a.word |= flag.Mask()
	return text[1:]
}

func (a *assembler) encodeFlexible(f Field, text string, prefixed bool) {
	switch {
	case looksLikeRegister(text) || f.Accepts&sass.FormImmediate == 0:
		a.encodeRegister(f, sass.SecondBits, text)
	case looksLikeConstant(text):
		a.encodeConstant(f, text)
		a.word |= sass.SelectorBits.Place(sass.SelectConstant)
	default:
		a.word |= f.Bits.Place(uint64(a.shortNumber(f, text, prefixed))) | sass.SelectorBits.Place(sass.SelectImmediate)
	}
}

// shortNumber reads a flexible operand's 20 bits.
func (a *assembler) shortNumber(f Field, text string, prefixed bool) uint32 {
	isFloat := f.Number == sass.Float32 || f.Number == sass.Float64
	anyNumber := f.Syntax == sass.SyntaxMove || f.Syntax == sass.SyntaxLogic
	switch first := charAt(text, 0); {
	case isHex(text):
		return a.shortHex(text)
	case first == 'F' && (isFloat || anyNumber):
		return a.shortFloat(text)
	case isFloat:
		a.failf("%s is no operand here; write a register, a constant, F1.5 or the top 20 bits in hexadecimal", quote(text))
	case first == '-' && !anyNumber && f.Syntax != sass.SyntaxAdd:
		a.failf("this operand takes no sign; write a negative number as 0xffffffff")
	case text == "" && (f.Syntax == sass.SyntaxAdd || f.Syntax == sass.SyntaxLogic):
		a.failf("the operator has no operand; write one after it")
	case prefixed && len(text) < 2 && f.Syntax == sass.SyntaxScaledAdd:
		a.failf("a single digit cannot be negated here; write it as -0x5")
	}
	return a.shortDecimal(text)
}

func (a *assembler) encodeThird(f Field, text string, prefixed bool) {
	if prefixed || !looksLikeConstant(text) || f.Accepts&sass.FormConstant == 0 {
		a.encodeRegister(f, f.Bits, text)
		return
	}
	displaced := sass.SecondBits.Get(a.word)
	a.word &^= sass.SecondBits.Mask()
	a.encodeConstant(f, text)
	a.word = sass.SelectorBits.Set(a.word, sass.SelectThirdConstant)
	if f.Syntax == sass.SyntaxSurface {
		a.word |= f.Bits.Place(displaced)
		return
	}
	// Quirk displaced-sign: the second source is read again as a third, so its
	// sign also negates the constant.
	second := a.statement.operands[len(a.statement.operands)-2]
	a.encodeRegister(f, f.Bits, a.encodePrefix(f, a.at(second)))
}

func (a *assembler) encodeImmediate(f Field, text string) {
	var value uint32
	switch {
	case f.Syntax == sass.SyntaxMasked, f.Syntax == sass.SyntaxClamp:
		value = a.hex(text)
	case f.Syntax == sass.SyntaxSchedule && !isHex(text):
		value = a.atMost(a.binary(text), f.Bits)
	case f.Bits.Width() == 32:
		value = a.longNumber(text)
	default:
		value = a.atMost(a.integer(text), f.Bits)
	}
	a.word |= f.Bits.Place(uint64(value))
	if f.Syntax == sass.SyntaxClamp {
		const sizes = 5
		mode := sass.ClampLayout.Get(a.word)*sizes + sass.ClampSize.Get(a.word)
		a.word = sass.ClampMode.Set(a.word&^sass.ClampSize.Mask(), mode)
	}
}

func (a *assembler) encodeNamed(f Field, text string) {
	isCondition := f.Syntax == sass.SyntaxCondition || f.Syntax == sass.SyntaxBranch
	name := text
	if !isCondition {
		name = trimEnd(text)
	}
	names := f.Names.Source
	switch value := slices.Index(names, name); {
	case value >= 0:
		a.word = f.Bits.Set(a.word, uint64(value))
	case f.Syntax == sass.SyntaxBranch && !strings.HasPrefix(name, "CC."):
		a.encodeTarget(a.row.Fields[1], text)
	case isCondition:
		a.failUnknown("condition", name, names, "write one such as CC.EQ, with no blank after it")
	case f.Syntax != sass.SyntaxSpecial:
		a.failUnknown("geometry", name, names, oneOf(names))
	case len(name) > 2 && strings.HasPrefix(name, "SR") && name[2] != '_':
		a.word |= f.Bits.Place(uint64(a.atMost(a.decimal(name[2:]), f.Bits)))
	default:
		a.failUnknown("special register", name, names, "write one such as SR_Tid_X, or SR0 to SR255")
	}
}

// encodeEither encodes a barrier, a thread count or a video source.
func (a *assembler) encodeEither(f Field, text string) {
	if f.Syntax == sass.SyntaxThreadCount {
		a.word &^= f.Bits.Mask()
	}
	if !looksLikeRegister(text) {
		a.encodeEitherNumber(f, a.atMost(a.integer(text), f.Alt))
		return
	}
	if f.Syntax == sass.SyntaxVideo {
		a.encodeRegister(f, f.Bits, text)
		a.word |= f.Switch.Mask()
		return
	}
	// Quirk uncounted-registers: a barrier's are not counted.
	number := a.register(text)
	a.word |= f.Bits.Place(uint64(number))
	if number == sass.RZ && f.Syntax == sass.SyntaxBarrier {
		a.unit.barriers = max(a.unit.barriers, 1)
	}
}

func (a *assembler) encodeEitherNumber(f Field, value uint32) {
	a.word = f.Switch.Set(a.word, f.NumberWhen)
	switch f.Syntax {
	case sass.SyntaxVideo:
		a.word = f.Alt.Set(a.word, uint64(value))
	case sass.SyntaxBarrier:
		a.word |= f.Alt.Place(uint64(value))
		a.warnOfBarrier(int32(value))
		a.unit.barriers = max(a.unit.barriers, value+1)
	default:
		// Quirk thread-count: the upper six bits land on the opcode.
		a.word |= f.Bits.Place(uint64(value)) | uint64(value>>f.Bits.Width())
	}
}

func (a *assembler) warnOfBarrier(number int32) {
	if number > 16 {
		a.warn("the chip has 16 barriers; use a lower number")
	}
}
