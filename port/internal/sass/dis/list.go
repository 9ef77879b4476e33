package dis

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass"
)

const wordSize = 8

var le = binary.LittleEndian

func isKnown(arch int) bool { return arch == 20 || arch == 21 || arch == 30 }

// Text is a word in NVIDIA's spelling, or raw unless every bit is explained.
func Text(word uint64, address uint32, arch int) string {
	if inst := sass.Decode(word, address, arch); inst != nil && inst.Stray == 0 {
		return inst.String()
	}
	return fmt.Sprintf(".dword 0x%016x;", word)
}

// function is a text section.
type function struct {
	name string
	code []byte
	// The counts in full; gdev's loader reads only their low bits.
	registers, barriers uint32
}

// open returns the named function, or all of them if the name is empty.
func open(data []byte, only string) (*cubin.File, []function, error) {
	file, err := cubin.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	if !isKnown(file.Arch()) {
		return nil, nil, fmt.Errorf("the code is for sm_%d; only sm_20, sm_21 and sm_30 can be read", file.Arch())
	}
	var functions []function
	var names []string
	for _, s := range file.Sections {
		section, err := file.Name(s)
		if err != nil {
			return nil, nil, err
		}
		if name, ok := strings.CutPrefix(section, cubin.TextPrefix); ok {
			code, err := file.Data(s)
			if err != nil {
				return nil, nil, err
			}
			functions, names = append(functions, function{name, code, s.Info >> 24, uint32(s.Flags >> 20 & 0xff)}), append(names, printable(name))
		}
	}
	if only != "" {
		if functions = slices.DeleteFunc(functions, func(f function) bool { return f.name != only }); len(functions) == 0 {
			return nil, nil, fmt.Errorf("there is no kernel %q; the file has: %s", only, cmp.Or(strings.Join(names, " "), "none"))
		}
	}
	return file, functions, nil
}

// printable quotes a name that has blanks or control characters.
func printable(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return strconv.QuoteToASCII(name)
	}
	return name
}

// List prints a cubin's code in NVIDIA's spelling.
func List(out io.Writer, data []byte, kernel string) error {
	file, functions, err := open(data, kernel)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "code for sm_%d\n", file.Arch())
	for _, f := range functions {
		fmt.Fprintf(out, "\nFunction : %s\n", printable(f.name))
		listCode(out, f.code, file.Arch())
	}
	return nil
}

func listCode(out io.Writer, code []byte, arch int) {
	address := 0
	for ; address+wordSize <= len(code); address += wordSize {
		word := le.Uint64(code[address:])
		fmt.Fprintf(out, "    /*%04x*/  %-52s /* 0x%016x */\n", address, Text(word, uint32(address), arch), word)
	}
	for ; address < len(code); address++ {
		fmt.Fprintf(out, "    /*%04x*/  .byte 0x%02x;\n", address, code[address])
	}
}
