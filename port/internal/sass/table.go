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
	flushMul   = flag(FlushZero, 6, "FTZ")
	floatTrue  = flag(FloatTrue, 5, "BF")
	combine    = mod(Combine, 53, "AND OR XOR")
	compare    = mod(Compare, 55, "(F) LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU (T)").required()
	intCompare = mod(Compare, 55, "(F) LT EQ LE GT NE GE (T)").required()
	signedness = mod(Signed, 5, "U32 _")
)

// Rows returns the table. The first row that explains a word decodes it; the
// first whose modifiers fit assembles a statement. Callers must not change it.
var Rows = sync.OnceValue(func() []*Row {
	rows := slices.Concat(decodeOnlyRows(), floatRows(), integerRows(), videoRows(), moveRows(), memoryRows(), textureRows(), controlRows())
	for _, r := range rows {
		r.prepareForDecoding()
	}
	return rows
})
