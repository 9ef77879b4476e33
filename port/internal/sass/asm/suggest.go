package asm

import (
	"slices"
	"strings"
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
