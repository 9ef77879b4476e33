package sass

// Kind is how an operand is written and stored.
type Kind uint8

// The kinds of field. An [Operand] has one of those up to KindLiteral.
const (
	KindRegister  Kind = iota
	KindPredicate      // P0
	KindImmediate      // a number; see Number
	KindConstant       // c[bank][R+offset]
	KindMemory         // [R+offset]
	KindTarget         // a code address, a label or a constant
	KindNamed          // one of Names
	KindLiteral        // the text Names[0], not stored

	// KindFlexible is a register, a constant or a 20-bit immediate, by SelectorBits.
	KindFlexible
	// KindThird is a register in ThirdBits, or a constant that displaces the operand before it.
	KindThird
	// KindEither is a register in Bits or a number in Alt; Switch says which.
	KindEither
)

// Number is how an immediate is read.
type Number uint8

// The kinds of number. A float that has fewer bits than its type is the top of it.
const (
	Unsigned Number = iota
	SignedInt
	Float32
	Float64
)

// Form is a set of ways to write an operand.
type Form uint16

// The forms.
const (
	FormNeg  Form = 1 << iota // -R0
	FormAbs                   // |R0|
	FormNot                   // ~R0, !P0
	FormCC                    // R0.CC
	FormPart                  // R0.B1
	FormConstant
	FormImmediate
	FormRegister
)

// Syntax picks the assembler's rule where the kind allows several.
type Syntax uint8

// The rules; package asm has one function for each.
const (
	SyntaxUsual       Syntax = iota
	SyntaxMove               // MOV's source: banks up to 15, any kind of number
	SyntaxLogic              // the same, but with all 32 banks
	SyntaxScaledAdd          // ISCADD's source, which refuses "-5"
	SyntaxAdd                // IADD's source, which refuses a lone "-"
	SyntaxData               // a register that a memory access widens
	SyntaxAtomic             // an address whose register goes uncounted
	SyntaxAligned            // an address that is a multiple of 4
	SyntaxSurface            // a third source that moves the second without reading it again
	SyntaxMasked             // hexadecimal, cut to the field in silence
	SyntaxClamp              // the same, and it completes SUCLAMP's modifiers
	SyntaxSchedule           // hexadecimal, or binary with the lowest bit first
	SyntaxSpecial            // a special register
	SyntaxCondition          // CC.NEU
	SyntaxBranch             // a condition or a target
	SyntaxBarrier            // a barrier's number
	SyntaxThreadCount        // a barrier's thread count
	SyntaxVideo              // a video instruction's second source
	SyntaxIndirect           // a register that a blank, not a comma, parts from the target
)

// Field is an operand's place in a row.
type Field struct {
	Kind   Kind
	Syntax Syntax
	Number Number
	Use    Use

	// Bits holds the register, predicate, number or index of Names; for an
	// address it holds the offset, and the register is in BaseBits.
	Bits                    Bits
	Neg, Abs, Not, CC, Part Bits
	Alt, Switch             Bits
	NumberWhen              uint64 // the value of Switch that selects Alt
	Names                   *Names

	Refused  Form // forms that only the hardware has
	Invented Form // forms that only the assembler has

	Pair     bool // the assembler counts two registers
	Absolute bool // a target that is not relative to the next instruction
	Optional bool // the assembler lets it be left out
	Quiet    bool // NVIDIA leaves it out while it equals the template's
}

// BaseBits holds the register of an address.
var BaseBits = at(20, 6)

// Forms returns the forms that the field has in a dialect.
func (f *Field) Forms(use Use) Form {
	var forms Form
	for i, mark := range [...]Bits{f.Neg, f.Abs, f.Not, f.CC, f.Part} {
		if mark.Width() > 0 {
			forms |= 1 << i
		}
	}
	switch f.Kind {
	case KindFlexible:
		forms |= FormRegister | FormConstant | FormImmediate
	case KindThird:
		forms |= FormRegister | FormConstant
	case KindEither:
		forms |= FormRegister | FormImmediate
	case KindTarget:
		forms |= FormConstant | FormImmediate
	}
	if use == Hardware {
		return forms &^ f.Invented
	}
	return forms &^ f.Refused
}

func field(kind Kind, bits Bits) Field { return Field{Kind: kind, Bits: bits, Use: everywhere} }

func register(pos uint8) Field  { return field(KindRegister, at(pos, 6)) }
func predicate(pos uint8) Field { return field(KindPredicate, at(pos, 3)) }
func number(bits Bits) Field    { return field(KindImmediate, bits) }

func named(bits Bits, names *Names) Field {
	f := field(KindNamed, bits)
	f.Names = names
	return f
}

// either is a register, or a number when the switch has the given value.
func either(registerPos uint8, alt Bits, switchPos uint8, numberWhen uint64) Field {
	f := field(KindEither, at(registerPos, 6))
	f.Alt, f.Switch, f.NumberWhen = alt, bit(switchPos), numberWhen
	return f
}

func (f Field) neg(pos uint8) Field   { f.Neg = bit(pos); return f }
func (f Field) abs(pos uint8) Field   { f.Abs = bit(pos); return f }
func (f Field) not(pos uint8) Field   { f.Not = bit(pos); return f }
func (f Field) cc(pos uint8) Field    { f.CC = bit(pos); return f }
func (f Field) part(bits Bits) Field  { f.Part = bits; return f }
func (f Field) as(n Number) Field     { f.Number = n; return f }
func (f Field) syntax(s Syntax) Field { f.Syntax = s; return f }
func (f Field) refusing(m Form) Field { f.Refused |= m; return f }
func (f Field) only(use Use) Field    { f.Use = use; return f }
func (f Field) pair() Field           { f.Pair = true; return f }
func (f Field) absolute() Field       { f.Absolute = true; return f }
func (f Field) optional() Field       { f.Optional = true; return f }

// plain marks a field of which the assembler knows only the bare register.
func (f Field) plain() Field { return f.refusing(^FormRegister) }
