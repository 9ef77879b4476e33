package asm

import (
	"slices"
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
		a.point(name)
		a.failMnemonic(name.text)
		return
	}
	a.encode(rows)
	// A refused instruction keeps its room, so that later addresses hold.
	a.emit(a.word)
	a.acceptCode(name.offset)
}

func (a *assembler) failMnemonic(name string) {
	isDecodeOnly := func(r *sass.Row) bool { return r.Name == name }
	switch {
	case name[0] == '@':
		a.failf("a guard must start its line or directly follow a semicolon; remove the blank before it")
	case a.wantsError() && slices.ContainsFunc(sass.Rows(), isDecodeOnly):
		a.failf("%s is decode-only; write its word with !RawInstruction", name)
	default:
		a.failUnknown("instruction", name, Mnemonics(), "write its word with !RawInstruction")
	}
}

func (a *assembler) encode(rows []*Row) {
	s := &a.statement
	if a.row = a.pickRow(rows); a.row == nil {
		return
	}
	a.saw(Feature{})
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
	s := &a.statement
	modifiers, furthest := s.modifiers, 0
	for _, r := range rows {
		if s.match(r) || r.AnyModifiers {
			return r
		}
		furthest = max(furthest, len(s.matches))
	}
	if furthest == len(modifiers) {
		a.point(s.name)
		a.failf("%s needs another modifier; write %s", rows[0].Name, modifierSyntax(rows))
	} else {
		a.point(modifiers[furthest])
		a.failf("modifier %s does not fit here; write %s", quote(modifiers[furthest].text), modifierSyntax(rows))
	}
	return nil
}

// modifierSyntax writes optional groups in brackets and a required choice in braces.
func modifierSyntax(rows []*Row) string {
	forms := make([]string, len(rows))
	for i, r := range rows {
		forms[i] = r.Name
		for _, g := range r.Groups {
			names := make([]string, len(g.Choices))
			for j, c := range g.Choices {
				names[j] = "." + c.Name
			}
			text := strings.Join(names, "|")
			if !g.Required {
				text = "[" + text + "]"
			} else if len(names) > 1 {
				text = "{" + text + "}"
			}
			forms[i] += text
		}
	}
	return strings.Join(forms, " or ")
}

func (a *assembler) encodeGuard(guard token) {
	a.point(guard)
	text, negated := strings.CutPrefix(guard.text[1:], "!")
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
	a.saw(Feature{Modifier: c})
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
		a.point(s.name)
		a.failf("%s has too few operands; write at least %d", a.row.Name, least)
	case count > most:
		a.point(s.operands[most])
		a.failf("%s has too many operands; write at most %d", a.row.Name, most)
	}
}

func (a *assembler) encodeOperands() {
	operands := a.statement.operands
	for _, f := range a.row.Fields {
		if a.failed || len(operands) == 0 {
			return
		}
		operand := operands[0]
		a.point(operand)
		switch {
		case f.Syntax == sass.SyntaxIndirect:
			a.encodeIndirect(f, a.row.Fields[1], operand)
		case f.Syntax == sass.SyntaxThreadCount && f.Optional && looksLikePredicate(operand.text):
			continue
		default:
			a.encodeOperand(f, operand.text)
		}
		operands = operands[1:]
	}
	if len(operands) > 0 {
		a.point(operands[0])
		a.failf("nothing may follow the predicate; put the thread count before it")
	}
}
