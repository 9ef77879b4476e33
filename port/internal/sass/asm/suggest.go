package asm

import (
	"maps"
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/sass"
)

// failUnknown refuses a name, and offers the nearest of the known ones or,
// if none is near, the advice.
func (a *assembler) failUnknown(what, name string, known []string, advice string) {
	if a.wantsError() {
		if match := nearest(trimEnd(name), known); match != "" {
			advice = "did you mean " + match + "?"
		}
	}
	a.failf("unknown %s %s; %s", what, quote(name), advice)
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

// failModifiers blames the first modifier that no row has room for.
func (a *assembler) failModifiers(rows []*Row) {
	s, furthest := &a.statement, 0
	for _, r := range rows {
		s.match(r)
		furthest = max(furthest, len(s.matches))
	}
	if furthest == len(s.modifiers) {
		a.failAt(s.name, "%s needs another modifier; write %s", rows[0].Name, modifierSyntax(rows))
	} else {
		a.failAt(s.modifiers[furthest], "modifier %s does not fit here; write %s", quote(s.modifiers[furthest].text), modifierSyntax(rows))
	}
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

// failIncomplete refuses a source that has no kernel, or code after its last.
func (a *assembler) failIncomplete() {
	switch u := &a.unit; {
	case u.isOpen():
		a.here = u.openedAt
		a.failf("the kernel does not end; add !EndKernel")
	case u.hasCode():
		a.here = u.firstCode
		a.failf("this code is in no kernel; put it between !Kernel NAME and !EndKernel")
	default:
		a.here = place{line: 1}
		a.failf("there is no complete kernel; write !Kernel NAME, instructions and !EndKernel")
	}
}

func (a *assembler) failLabel(name string) {
	var known []string
	if a.wantsError() {
		known = slices.Sorted(maps.Keys(a.unit.labels.addresses))
	}
	a.failUnknown("label", name, known, "define it in this kernel with !Label")
}

func (a *assembler) failArgumentCount(d *directive, args []token) {
	if len(args) == d.most+1 && isBlank(args[d.most].text[0]) {
		a.failAt(args[d.most], "two blanks at the end of a directive count as an argument; remove them")
	} else {
		a.failf("wrong number of arguments; write !%s%s", d.name, d.arguments)
	}
}

func oneOf(names []string) string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	return "write one of " + strings.Join(names, ", ")
}

// nearest ignores case, and allows an edit for every three characters.
func nearest(name string, known []string) string {
	const longest = 64
	if len(name) > longest {
		return ""
	}
	name = strings.ToUpper(name)
	best, bestDistance := "", len(name)/3+1
	for _, candidate := range known {
		if candidate == "" || len(candidate) > longest {
			continue
		}
		if d := editDistance(name, strings.ToUpper(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
