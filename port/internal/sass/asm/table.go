package asm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sworn/sworn/port/internal/sass"
)

// Row is a row of the instruction table, less what the assembler does not read.
type Row struct {
	Name         string
	Groups       []sass.Group
	Fields       []Field
	MinOperands  int
	AnyModifiers bool

	template uint64
}

// Field is an operand with the forms that the assembler takes.
type Field struct {
	*sass.Field
	Accepts sass.Form
}

// Rows returns the rows that the assembler reads. Callers must not change them.
var Rows = sync.OnceValue(func() (rows []*Row) {
	for _, r := range sass.Rows() {
		if r.Use&sass.Parsed != 0 {
			rows = append(rows, parsedPart(r))
		}
	}
	return rows
})

func parsedPart(full *sass.Row) *Row {
	r := &Row{Name: full.Name, MinOperands: full.MinOperands, AnyModifiers: full.AnyModifiers, template: full.Template}
	for _, g := range full.Groups {
		if g.Use&sass.Parsed == 0 {
			continue
		}
		choices := g.Choices
		g.Choices = nil
		for _, c := range choices {
			if c.Use&sass.Parsed != 0 && choose(&g, c.Name) == nil {
				g.Choices = append(g.Choices, c)
			}
		}
		r.Groups = append(r.Groups, g)
	}
	for i := range full.Fields {
		if f := &full.Fields[i]; f.Use&sass.Parsed != 0 {
			r.Fields = append(r.Fields, Field{f, f.Forms(sass.Parsed)})
			if !f.Optional {
				r.MinOperands = max(r.MinOperands, len(r.Fields))
			}
		}
	}
	return r
}

func choose(g *sass.Group, name string) *sass.Choice {
	for i := range g.Choices {
		if g.Choices[i].Name == name {
			return &g.Choices[i]
		}
	}
	return nil
}

// mnemonicSum is all that is compared of a mnemonic. Quirk checksum-names:
// FMLU is FMUL.
func mnemonicSum(name string) int32 {
	sum := int32(charAt(name, 0))*2851 + int32(charAt(name, 1))*349
	for i := 2; i < len(name); i++ {
		sum += int32(name[i])
	}
	return sum
}

var rowsBySum = sync.OnceValue(func() map[int32][]*Row {
	index := map[int32][]*Row{}
	for _, r := range Rows() {
		sum := mnemonicSum(r.Name)
		index[sum] = append(index[sum], r)
	}
	return index
})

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

func (a *assembler) saw(f Feature) {
	if a.Observe != nil {
		f.Row = a.row
		a.Observe(f)
	}
}

func (a *assembler) sawForm(f Field, form sass.Form) { a.saw(Feature{Operand: f.Field, Form: form}) }
