package sass

func integerRows() []*Row {
	var (
		addend = integer.neg(8).syntax(SyntaxAdd)
		// The assembler gives these IADD's operand, whose sign is no sign here.
		unsignedAddend = addend.inventing(FormNeg)
		bitsA          = first.not(9)
		bitsB          = integer.not(8).syntax(SyntaxLogic)
		shift          = number(at(5, 5))
		signedImm      = immediate.as(SignedInt)

		carry = flag(Extended, 6, "X")
		high  = flag(High, 6, "HI")
		wrap  = flag(Wrap, 9, "W")
		logic = mod(Logic, at(6, 2), "AND OR XOR PASS_B").required()
		// One written type stands for both factors; a second overrides the second.
		factorSigns = []Group{
			mod(noAttr, bit(5).and(bit(7)), "U32 ? ? S32").only(Parsed),
			mod(noAttr, bit(5), "U32 S32").only(Parsed),
			mod(Signed, bit(5).and(bit(7)), "U32.U32 U32.S32 S32.U32 _").only(Hardware | Source),
		}
	)
	return []*Row{
		row("ISUB", 0x4800000000001d03, destCC, first, integer.inventing(FormImmediate)).with(saturate, carry).only(Hardware),
		row("ISUB", 0x4800000000001e03, destCC, integer.inventing(FormRegister|FormImmediate), first).with(saturate, carry).only(Hardware),
		row("IADD", 0x4800000000001f03, destCC, first, integer).with(mod(Function, at(8, 2), "? ? ? PO"), saturate, carry).only(Hardware),
		row("IADD", 0x4800000000001c03, destCC, first.neg(9), addend).with(saturate, carry, rejoin),
		row("IADD32I", 0x0800000000001c02, dest32CC, first.neg(9).refusing(FormNeg), signedImm).with(saturate, carry, rejoin),
		row("IMUL", 0x5000000000001ca3, destCC, first, integer).with(factorSigns...).with(high, rejoin),
		row("IMUL32I", 0x1000000000001ca2, dest32CC, first, signedImm).with(factorSigns...).with(high),
		row("IMAD", 0x2000000000001ca3, destCC, first.neg(9), integer, third.neg(8)).
			with(factorSigns...).with(high, flag(Saturate, 56, "SAT"), flag(Extended, 55, "X"), rejoin),
		row("IMAD32I", 0x0000000000001ca2, dest32CC, first.neg(9), signedImm, dest.neg(8)).with(factorSigns...).with(high).only(Hardware),
		row("ISCADD", 0x4000000000001c03, destCC, first.neg(56), integer.neg(55).syntax(SyntaxScaledAdd), shift),
		row("ISCADD32I", 0x4000000000001c02, dest32CC, first, signedImm, shift).only(Hardware),
		row("ISAD", 0x3800000000001c23, destCC, first, integer, third).with(signedness).only(Hardware),
		row("IMNMX", 0x080e000000001c23, destCC, first, integer.plain(), inputPredicate).
			with(signedness, mod(Extended, at(6, 2), "_ XLO (XMED) XHI")),
		row("ISET", 0x100e000000001c23, destCC, first, integer.plain(), inputPredicate).
			with(flag(FloatTrue, 7, "BF"), compare.only(assemblerOnly), intCompare.only(Hardware), signedness, carry, combine),
		row("ISETP", 0x180e00000001dc23, resultPredicate, otherPredicate, first, unsignedAddend, inputPredicate).
			with(intCompare, signedness, carry, combine, rejoin),
		row("ICMP", 0x3000000000001c23, dest, first, integer, third.plain()).with(intCompare, signedness),

		row("LOP", 0x6800000000001c03, destHWCC, bitsA, bitsB).with(logic, flag(Extended, 5, "X").only(Hardware), rejoin),
		row("LOP32I", 0x3800000000001c02, dest32HWCC, bitsA, immediate.not(8).refusing(FormNot)).
			with(logic, flag(Extended, 5, "X").only(Hardware), rejoin),
		row("SHR", 0x5800000000001c23, destCC, first, unsignedAddend).
			with(signedness, wrap, flag(Extended, 7, "X").only(Hardware), flag(Reverse, 8, "BREV").only(Hardware), rejoin),
		row("SHL", 0x6000000000001c03, destCC, first, unsignedAddend).with(word("U32").only(Parsed), wrap, carry.only(Hardware), rejoin),
		row("BFE", 0x7000000000001c23, destCC, first, integer).with(signedness, flag(Reverse, 8, "BREV")),
		row("BFI", 0x2800000000001c03, destCC, first, integer, third.plain()),
		row("FLO", 0x7800000000001c03, destHWCC, integer.not(8).plain()).with(signedness, flag(Function, 6, "SH").only(Hardware), rejoin),
		row("POPC", 0x5400000000001c04, dest, bitsA, bitsB),
	}
}

func videoRows() []*Row {
	const types = "U8 U8 U8 U8 U16 U16 U32 ? S8 S8 S8 S8 S16 S16 S32"
	var (
		a        = first.part(at(44, 3))
		b        = either(26, at(26, 16), 47, 0).part(at(32, 3)).syntax(SyntaxVideo)
		c        = register(49)
		unsigned = mod(Signed, bit(42), "UD _")
		typeA    = mod(SourceType, at(44, 3).and(bit(6)), types)
		typeB    = mod(SecondType, at(32, 3).and(bit(5)), types)
		// An immediate covers the second selector, and is always 16 bits wide.
		typeImm  = mod(SecondType, bit(5), "U16 S16")
		saturate = flag(Saturate, 9, "SAT")
		finish   = mod(Function, at(55, 3), "MRG_16H MRG_16L MRG_8B0 MRG_8B2 ACC MIN MAX _")
	)
	// scalar makes the rows for a register and for an immediate second source.
	scalar := func(name string, opcode uint64, use Use, a, b Field, own ...Group) []*Row {
		template := opcode<<56 | 0x0380640600001c64
		withImmediate := b.refusing(FormRegister).inventing(FormRegister)
		return []*Row{
			row(name, template, destCC, a, withImmediate, c).with(unsigned, typeA, typeImm).with(own...).
				with(saturate, finish, rejoin).only(use &^ Parsed),
			row(name, template, destCC, a, b, c).with(unsigned, typeA, typeB).with(own...).with(saturate, finish, rejoin).only(use),
		}
	}
	rows := scalar("VADD", 0xc0, everywhere, a.neg(8), b.neg(7))
	rows = append(rows, scalar("VMNMX", 0xc8, Hardware, a, b, flag(High, 7, "MX"))...)
	rows = append(rows, scalar("VABSDIFF", 0xd0, Hardware, a, b)...)
	rows = append(rows, scalar("VSHR", 0xe0, Hardware, a, b, flag(Wrap, 7, "W"))...)
	rows = append(rows, scalar("VSHL", 0xe8, Hardware, a, b, flag(Wrap, 7, "W"))...)
	return append(rows, row("VABSDIFF4", 0x8b80844c00001c64, destCC, first, second, c).with(
		mod(Signed, bit(57), "UD _"), mod(SourceType, bit(6), "U8 S8"), mod(SecondType, bit(5), "U8 S8"),
		saturate, mod(Function, at(44, 3), "_ SIMD_MIN SIMD_MAX ? ACC MIN MAX")))
}
