package asm

import "github.com/sworn/sworn/port/internal/sass"

// statement is an instruction, split but not yet understood. Its slices are
// reused from one instruction to the next.
type statement struct {
	guard, name token
	modifiers   []token
	operands    []token // with any blanks that follow them
	matches     []match // of the modifiers, in the row last tried
	encoded     []written
}

// written is an operand with the field that it went into.
type written struct {
	field Field
	text  string
}

type match struct {
	group  *sass.Group
	choice *sass.Choice
}

// split fills a.statement, and reports whether there is an instruction.
func (a *assembler) split(text token) bool {
	s := &a.statement
	s.guard, s.modifiers, s.operands, s.encoded = token{}, s.modifiers[:0], s.operands[:0], s.encoded[:0]
	// Quirk guard-first: after "; " a guard is taken for the mnemonic.
	if charAt(text.text, 0) == '@' {
		s.guard = text.upTo(wordLength(text.text))
		text = text.from(len(s.guard.text))
	}
	if text = text.skipBlanks(); text.text == "" {
		if s.guard.text != "" {
			a.failAt(s.guard, "the guard has no instruction; write one after it, as in @P0 EXIT")
		}
		return false
	}
	s.name, text = a.cutName(text, "mnemonic")
	for charAt(text.text, 0) == '.' {
		var modifier token
		modifier, text = a.cutName(text.from(1), "modifier")
		s.modifiers = append(s.modifiers, modifier)
	}
	for text.text != "" && !a.failed {
		var operand token
		if operand, text = text.cut(','); operand.text == "" {
			a.failAt(operand, "an operand is empty; remove the comma")
		}
		s.operands = append(s.operands, operand)
		text = text.skipBlanks()
	}
	return !a.failed
}

// cutName takes a word that ends at a dot or a blank.
func (a *assembler) cutName(text token, what string) (name, rest token) {
	n := 0
	for n < len(text.text) && text.text[n] != '.' && !isBlank(text.text[n]) {
		n++
	}
	if n == 0 {
		a.failAt(text, "a %s is missing; write names as in LD.E.64", what)
	}
	return text.upTo(n), text.from(n).skipBlanks()
}
