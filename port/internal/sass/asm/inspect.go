package asm

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sworn/sworn/port/internal/sass"
)

// What generators, coverage reports and the simulator ask of the assembler; sass2cubin needs none of it.

// Encode returns the word of one instruction at an address.
func Encode(instruction string, address uint32) (word uint64, ok bool) {
	fragment, err := AssembleLine(instruction, address, Options{})
	if err != nil || len(fragment.Code) != wordSize {
		return 0, false
	}
	return binary.LittleEndian.Uint64(fragment.Code), true
}

// Mnemonics returns the names of the instructions, sorted.
var Mnemonics = sync.OnceValue(func() (names []string) {
	for _, r := range Rows() {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
})

// Feature is a row, one of its modifiers, or one form or name of an operand.
type Feature struct {
	Row      *Row
	Modifier *sass.Choice
	Operand  *sass.Field
	Form     sass.Form
	Name     string
}

func (f Feature) String() string {
	operand := 1 + slices.IndexFunc(f.Row.Fields, func(field Field) bool { return field.Field == f.Operand })
	switch {
	case f.Modifier != nil:
		return f.Row.Name + "." + f.Modifier.Name
	case f.Name != "":
		return fmt.Sprintf("%s operand %d: %s", f.Row.Name, operand, f.Name)
	case f.Operand != nil:
		return fmt.Sprintf("%s operand %d: %s", f.Row.Name, operand, f.Form)
	}
	return f.Row.Name
}

// Features lists everything that [Options.Observe] can be told.
func Features() (all []Feature) {
	for _, r := range Rows() {
		all = append(all, Feature{Row: r})
		for _, g := range r.Groups {
			for i := range g.Choices {
				all = append(all, Feature{Row: r, Modifier: &g.Choices[i]})
			}
		}
		for _, f := range r.Fields {
			all = append(all, operandFeatures(r, f)...)
		}
	}
	return all
}

func operandFeatures(r *Row, f Field) []Feature {
	all := []Feature{{Row: r, Operand: f.Field}}
	for form := sass.FormNeg; form <= sass.FormRegister; form <<= 1 {
		if f.Accepts&form != 0 {
			all = append(all, Feature{Row: r, Operand: f.Field, Form: form})
		}
	}
	if f.Kind == sass.KindNamed {
		for _, name := range f.Names.Source {
			if name != "" {
				all = append(all, Feature{Row: r, Operand: f.Field, Name: name})
			}
		}
	}
	return all
}

// observe reports what the instruction just encoded was written with.
func (a *assembler) observe() {
	if a.Observe == nil || a.failed {
		return
	}
	a.Observe(Feature{Row: a.row})
	for _, m := range a.statement.matches {
		a.Observe(Feature{Row: a.row, Modifier: m.choice})
	}
	for _, o := range a.statement.encoded {
		forms := writtenForms(o.text)
		for _, f := range operandFeatures(a.row, o.field) {
			if f.Form&^forms == 0 && (f.Name == "" || f.Name == trimEnd(o.text)) {
				a.Observe(f)
			}
		}
	}
}

func writtenForms(text string) sass.Form {
	forms := map[byte]sass.Form{'-': sass.FormNeg, '|': sass.FormAbs, '~': sass.FormNot, '!': sass.FormNot}[text[0]]
	if forms != 0 {
		text = text[1:]
	}
	switch _, suffix, found := strings.Cut(text, "."); {
	case looksLikeConstant(text):
		return forms | sass.FormConstant
	case !looksLikeRegister(text):
		return forms | sass.FormImmediate
	case strings.HasPrefix(suffix, "CC"):
		forms |= sass.FormCC
	case found:
		forms |= sass.FormPart
	}
	return forms | sass.FormRegister
}

// Directives returns the names of the directives.
var Directives = sync.OnceValue(func() (names []string) {
	for _, d := range directives() {
		names = append(names, d.name)
	}
	return names
})

// noteLine records where the word that is about to start comes from.
func (u *unit) noteLine(line int) {
	if len(u.Code)%wordSize == 0 {
		u.lines = append(u.lines, line)
	}
}
