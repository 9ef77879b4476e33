package asm

import (
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
)

// memory reads [R1], [0x10] or [R1+0x10]. Quirk loose-operands: the closing
// bracket is not looked for, and [R1-0x10] is [R1].
func (a *assembler) memory(text string) (base, offset uint32) {
	if len(text) < len("[R0") || text[0] != '[' {
		a.failf("%s is not an address; write [R1], [0x10] or [R1+0x10]", quote(text))
	}
	text = skipBlanks(strings.TrimPrefix(text, "["))
	if _, sum, found := strings.Cut(text, "+"); found {
		return a.register(text), a.signedHex(skipBlanks(sum))
	}
	if charAt(text, 0) == 'R' {
		return a.register(text), 0
	}
	return sass.RZ, a.signedHex(text)
}

func (a *assembler) encodeMemory(f Field, text string) {
	base, offset := a.memory(text)
	isGlobal := f.Bits.Width() == 32
	switch {
	case f.Syntax == sass.SyntaxAtomic: // Quirk uncounted-registers
	case isGlobal && sass.WideAddress.Get(a.word) != 0:
		a.count(base, 2)
	default:
		a.count(base, 1)
	}
	if limit := f.Bits.Max() >> 1; !isGlobal && uint64(min(offset, -offset)) > limit {
		a.failf("the offset is too large; keep it between -%#x and %#[1]x", limit)
	}
	if f.Syntax == sass.SyntaxAligned && offset%4 != 0 {
		a.failf("the offset is not aligned; write a multiple of 4")
	}
	a.word |= sass.BaseBits.Place(uint64(base)) | f.Bits.Place(uint64(offset))
}

const (
	lastBank    = 31
	lastLowBank = 15
)

// constant reads c[0x1][R2+0x10].
func (a *assembler) constant(text string, maxBank uint32) (bank, base, offset uint32) {
	inside, opens := strings.CutPrefix(skipBlanks(strings.TrimPrefix(text, "c")), "[")
	bankText, rest, closes := strings.Cut(inside, "]")
	rest = skipBlanks(rest)
	if len(text) < len("c[0x0][0x0]") || text[0] != 'c' || !opens || !closes || charAt(rest, 0) != '[' {
		a.failf("%s is not a constant; write c[0x0][0x20]", quote(text))
	}
	if bank = a.hex(bankText); bank > maxBank {
		a.failf("bank %#x is out of reach here; write at most %#x", bank, maxBank)
	}
	base, offset = a.memory(rest)
	return bank, base, a.atMost(offset, sass.ConstantBits)
}

func (a *assembler) encodeIndexedConstant(f Field, text string) {
	bank, base, offset := a.constant(text, lastBank)
	a.count(base, 1)
	a.word |= sass.BaseBits.Place(uint64(base)) | sass.BankBits.Place(uint64(bank)) | f.Bits.Place(uint64(offset))
}

// encodeConstant encodes a constant that has no register.
func (a *assembler) encodeConstant(f Field, text string) {
	lowBanksOnly := f.Syntax == sass.SyntaxMove || f.Syntax == sass.SyntaxSurface
	maxBank := uint32(lastBank)
	if lowBanksOnly {
		maxBank = lastLowBank
	}
	bank, base, offset := a.constant(text, maxBank)
	if base != sass.RZ {
		a.failf("this constant cannot have a register; load it with LDC")
	}
	if !lowBanksOnly && f.Kind != sass.KindTarget {
		switch offset % 4 {
		case 1, 3:
			a.failf("the constant's offset is odd; write a multiple of 4")
		case 2:
			a.warn("the constant's offset is not aligned; write a multiple of 4")
		}
		// The offset's lowest bit holds the bank's highest.
		bank, offset = bank&lastLowBank, offset|bank>>4
	}
	a.word |= sass.BankBits.Place(uint64(bank)) | sass.ConstantBits.Place(uint64(offset))
}
