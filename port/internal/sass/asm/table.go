package asm

import (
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
