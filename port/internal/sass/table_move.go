package sass

// moveRows are moves, conversions and the instructions on predicates.
func moveRows() []*Row {
	var (
		floatSource = flexible.as(Float32).neg(8).abs(6).part(bit(56)).refusing(FormPart)
		intSource   = integer.neg(8).abs(6).part(at(55, 2))
		inputA      = predicate(20).not(23)
		inputB      = predicate(26).not(29)

		flush     = flag(FlushZero, 55, "FTZ")
		toFloat   = mod(DestType, at(20, 2), "? F16 F32 F64")
		fromFloat = mod(SourceType, at(23, 2), "? F16 F32 F64")
		toIntBits = at(20, 2).and(bit(7))
		fromInt   = mod(SourceType, at(23, 2).and(bit(9)), "U8 U16 U32 U64 S8 S16 S32 S64")
		logic     = mod(Logic, at(30, 2), "AND OR XOR")
		condition = mod(Compare, at(20, 5), conditionList)
		floatTrue = flag(FloatTrue, 5, "BF")
	)
	return []*Row{
		row("MOV", 0x2800000000001de4, dest, integer.syntax(SyntaxMove)).with(rejoin),
		row("MOV32I", 0x1800000000001de2, dest, immediate).with(rejoin),
		row("SEL", 0x2000000000001c04, dest, first, integer, inputPredicate).with(rejoin),
		row("PRMT", 0x2400000000001c04, dest, first, integer, third).
			with(mod(Function, at(5, 3), "_ F4E B4E RC8 ECL ECR RC16")).only(Hardware),
		row("SHFL", 0x8800000000001c05, lockPredicate, dest, first, either(26, at(26, 5), 5, 1), either(49, at(42, 13), 6, 1)).
			with(mod(Function, at(55, 2), "IDX UP DOWN BFLY")).only(Hardware).on(keplerOnly),
		row("S2R", 0x2c00000000001c04, dest, named(at(26, 8), specialRegisters).syntax(SyntaxSpecial)).with(rejoin),
		row("LEPC", 0x4400000000001c04, dest),

		row("F2F", 0x1000000001201c04, destHWCC, floatSource).
			with(flush, toFloat, fromFloat, mod(Round, at(49, 2).and(bit(7)), "_|[PASS] RM RP RZ ROUND FLOOR CEIL TRUNC"), saturate, rejoin),
		row("F2I", 0x1400000001201c84, destHWCC, floatSource).
			with(flush, mod(DestType, toIntBits, "? U16 U32 U64 ? S16 S32 S64"), fromFloat, mod(Round, at(49, 2), "_ FLOOR CEIL TRUNC")),
		row("I2F", 0x1800000001201e04, destHWCC, intSource.refusing(FormPart)).
			with(toFloat, fromInt, mod(Round, at(49, 2), "_ RM RP RZ"), rejoin),
		row("I2I", 0x1c00000001201c04, destHWCC, intSource).
			with(mod(DestType, toIntBits, "U8 U16 U32 U64 S8 S16 S32 S64"), fromInt, saturate, rejoin),

		// The assembler exchanges the first and the last input of PSETP and PSET.
		row("PSETP", 0x0c00000000001c04, resultPredicate, otherPredicate, inputA, inputB, inputPredicate).with(logic, combine).only(Hardware),
		row("PSETP", 0x0c00000000701c04, resultPredicate, otherPredicate, inputPredicate, inputB, inputA.optional()).
			with(logic, combine, rejoin).only(assemblerOnly),
		row("PSET", 0x0800000000001c04, destCC, inputA, inputB, inputPredicate).with(floatTrue, logic, combine).only(Hardware),
		row("PSET", 0x080e000000001c04, dest, inputPredicate, inputB, inputA.optional()).with(logic, combine).only(assemblerOnly),
		row("CSETP", 0x0400000000001c04, resultPredicate, otherPredicate, literal("CC"), inputPredicate).with(condition, combine).only(Hardware),
		row("CSET", 0x0000000000001c04, destCC, literal("CC"), inputPredicate).with(floatTrue, condition, combine).only(Hardware),
		row("P2R", 0x3000000000001c04, dest, literal("PR"), first, integer).with(flag(High, 5, "H1")).only(Hardware),
		row("R2P", 0x3400000000001c04, literal("PR"), first, integer).with(flag(High, 5, "H1")).only(Hardware),
		row("VOTE", 0x4800000000001c04, dest, predicate(54), inputA.optional()).with(mod(Function, at(5, 3), "ALL ANY EQ").required()),
	}
}
