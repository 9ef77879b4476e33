package main

import (
	"os"
	"path/filepath"

	"github.com/sworn/sworn/port/internal/sass/asm"
)

func Example() {
	source, err := os.ReadFile("set42.sass")
	check(err)
	program, err := asm.Assemble(source, asm.Options{Arch: 20})
	check(err)
	dir, err := os.MkdirTemp("", "set42")
	check(err)
	defer func(args []string) { os.Args = args; check(os.RemoveAll(dir)) }(os.Args)
	os.Args = []string{"set42", filepath.Join(dir, "set42.cubin")}
	check(os.WriteFile(os.Args[1], program.Bytes(), 0o666))
	main()
	// Output: got=42 expected=42 PASS
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
