package dis

import (
	"debug/elf"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/cubin"
)

// Render describes a cubin line by line, for diffs. It leaves out file offsets,
// so that one more instruction does not change the lines of other sections.
func Render(data []byte) (string, error) {
	file, err := cubin.Parse(data)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "cubin for sm_%d, 64-bit %t, flags %#x\n", file.Arch(), file.Is64, file.Flags)
	for _, s := range file.Sections[1:] {
		if err := renderSection(&out, file, s); err != nil {
			return "", err
		}
	}
	module, err := file.Module()
	if err != nil {
		return "", err
	}
	for _, s := range module.Symbols {
		fmt.Fprintf(&out, "symbol %s in %s: value %#x, size %#x, info %#x\n", printable(s.Name), printable(s.Section), s.Value, s.Size, s.Info)
	}
	for _, k := range module.Kernels {
		fmt.Fprintf(&out, "kernel %s: %d registers, %d barriers\n", printable(k.Name), k.Registers, k.Barriers)
		for _, p := range k.Params {
			fmt.Fprintf(&out, "    parameter %d: offset %#x, size %d\n", p.Index, p.Offset, p.Size)
		}
	}
	return out.String(), nil
}

func renderSection(out io.Writer, file *cubin.File, s cubin.Section) error {
	name, err := file.Name(s)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "section %s: %v, size %#x, flags %#x, link %d, info %#x\n", printable(name), s.Type, s.Size, s.Flags, s.Link, s.Info)
	if s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_STRTAB || s.Type == elf.SHT_SYMTAB {
		return nil
	}
	content, err := file.Data(s)
	if strings.HasPrefix(name, cubin.TextPrefix) {
		listCode(out, content, file.Arch())
		return err
	}
	const perLine = 16
	for at := 0; at < len(content); at += perLine {
		if line := content[at:min(at+perLine, len(content))]; slices.Max(line) != 0 {
			fmt.Fprintf(out, "    /*%04x*/  % x\n", at, line)
		}
	}
	return err
}
