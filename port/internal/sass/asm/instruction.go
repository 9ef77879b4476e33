package asm

import (
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
)

func (a *assembler) readInstruction(text token) {
	if !a.split(text) {
		return
	}
	name := a.statement.name
	rows := rowsBySum()[mnemonicSum(name.text)]
	if rows == nil {
		a.failMnemonic(a.at(name))
		return
	}
	a.encode(rows)
	a.observe()
	// A refused instruction keeps its room, so that later addresses hold.
	a.emit(a.word)
	a.acceptCode(name.offset)
}

func (a *assembler) encode(rows []*Row) {
	s := &a.statement
	if a.row = a.pickRow(rows); a.row == nil {
		return
	}
	a.word = a.row.template
	if s.guard.text != "" {
		a.encodeGuard(s.guard)
	}
	a.checkOperandCount()
	if a.failed {
		return
	}
	for _, m := range s.matches {
		a.encodeModifier(m.group, m.choice)
	}
	a.encodeOperands()
}

// match gives each modifier to the row's next group that has it, and reports
// whether all have found one and every required group is served.
func (s *statement) match(r *Row) bool {
	s.matches = s.matches[:0]
	rest := s.modifiers
	for i := range r.Groups {
		g := &r.Groups[i]
		var c *sass.Choice
		if len(rest) > 0 {
			c = choose(g, rest[0].text)
		}
		switch {
		case c != nil:
			s.matches, rest = append(s.matches, match{g, c}), rest[1:]
		case g.Required:
			return false
		}
	}
	return len(rest) == 0
}

// pickRow returns the first row that the modifiers fit.
func (a *assembler) pickRow(rows []*Row) *Row {
	for _, r := range rows {
		if a.statement.match(r) || r.AnyModifiers {
			return r
		}
	}
	a.failModifiers(rows)
	return nil
}

func (a *assembler) encodeGuard(guard token) {
	text, negated := strings.CutPrefix(a.at(guard)[1:], "!")
	number := charAt(text, 1) - '0'
	if lower(charAt(text, 1)) == 'z' {
		number = sass.PT
	}
	if lower(charAt(text, 0)) != 'p' || number > sass.PT {
		a.failf("bad guard %s; write @P0 to @P7, or @!P0 to @!P7", quote(guard.text))
	}
	a.word = sass.GuardBits.Set(a.word, uint64(number))
	if negated {
		a.word |= sass.GuardNot.Mask()
	}
}

func (a *assembler) encodeModifier(g *sass.Group, c *sass.Choice) {
	a.word = g.Bits.Set(a.word, uint64(c.Value))
	is64 := c.Value&sass.TypeSize == sass.Type64
	switch operands := a.statement.operands; {
	case g.Attr == sass.DestType && is64:
		a.countWideConversion(operands[0])
	case g.Attr == sass.SourceType && is64:
		a.countWideConversion(operands[1])
	case g.Attr == sass.AtomicType && c.Value == sass.AtomicU64:
		a.countWideAtomic(operands)
	}
}

func (a *assembler) checkOperandCount() {
	s := &a.statement
	least, most := a.row.MinOperands, len(a.row.Fields)
	if a.row.AnyModifiers {
		least, most = 1, 1 // BRX's two operands have no comma between them
	}
	switch count := len(s.operands); {
	case count < least:
		a.failAt(s.name, "%s has too few operands; write at least %d", a.row.Name, least)
	case count > most:
		a.failAt(s.operands[most], "%s has too many operands; write at most %d", a.row.Name, most)
	}
}

func (a *assembler) encodeOperands() {
	operands := a.statement.operands
	for _, f := range a.row.Fields {
		if a.failed || len(operands) == 0 {
			return
		}
		operand := operands[0]
		switch {
		case f.Syntax == sass.SyntaxIndirect:
			a.encodeIndirect(f, a.row.Fields[1], operand)
		case f.Syntax == sass.SyntaxThreadCount && f.Optional && looksLikePredicate(operand.text):
			continue
		default:
			a.encodeOperand(f, a.at(operand))
		}
		operands = operands[1:]
	}
	if len(operands) > 0 {
		a.failAt(operands[0], "nothing may follow the predicate; put the thread count before it")
	}
}
