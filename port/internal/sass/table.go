package sass

import (
	"slices"
	"sync"
)

// Operands that many rows share.
var (
	dest       = register(14)
	destCC     = dest.cc(48)
	destHWCC   = destCC.refusing(FormCC)
	dest32CC   = dest.cc(58) // beside a 32-bit immediate
	dest32HWCC = dest32CC.refusing(FormCC)
	first      = register(20)
	second     = register(26)
	flexible   = field(KindFlexible, at(26, 20))
	integer    = flexible.as(SignedInt)
	third      = field(KindThird, ThirdBits)
	immediate  = number(LongBits)

	resultPredicate = predicate(17)
	otherPredicate  = predicate(14) // receives the complement
	inputPredicate  = predicate(49).not(52).optional()
)

// Modifiers that many rows share.
var (
	rejoin     = flag(Sync, 4, "S")
	saturate   = flag(Saturate, 5, "SAT")
	combine    = mod(Combine, at(53, 2), "AND OR XOR")
	compare    = mod(Compare, at(55, 4), "(F) LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU (T)").required()
	intCompare = mod(Compare, at(55, 3), "(F) LT EQ LE GT NE GE (T)").required()
	signedness = mod(Signed, bit(5), "U32 _")
)

const controlClass = 7 // in the word's lowest three bits

// Rows returns the table. The first row that explains a word decodes it; the
// first whose modifiers fit assembles a statement. Callers must not change it.
var Rows = sync.OnceValue(func() []*Row {
	rows := slices.Concat(floatRows(), integerRows(), videoRows(), moveRows(), memoryRows(), textureRows(), controlRows())
	for _, r := range rows {
		// The chip takes .S on more instructions than the assembler does.
		if r.Template&7 != controlClass && !slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Attr == Sync }) {
			r.with(rejoin.only(Hardware))
		}
		r.fixed = 0xf<<60 | 0xf
		for _, g := range r.Groups {
			r.fixed &^= g.Bits.Mask()
		}
	}
	return rows
})
