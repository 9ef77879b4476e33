package main

import "regexp"

// An area is some of the port's code and the suites that answer for it.
type area struct {
	name     string
	packages []string
	// outside matches the files whose work has no counterpart in the witness,
	// so that no snapshot could show a fault in them.
	outside *regexp.Regexp
	suites  string // a regular expression
}

var areas = []area{
	{
		name:     "translator",
		packages: []string{"./port/internal/translate/..."},
		outside:  regexp.MustCompile(`^$`),
		suites:   `^ptx2sass`,
	},
	{
		name:     "assembler",
		packages: []string{"./port/internal/sass", "./port/internal/sass/asm", "./port/internal/sass/sass2cubin", "./port/internal/cubin"},
		outside:  regexp.MustCompile(`^$`),
		suites:   `^(sass2cubin|cudump)`,
	},
}
