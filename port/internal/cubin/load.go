package cubin

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Prefixes of the sections that belong to a kernel, whose name follows.
const (
	TextPrefix   = ".text."
	InfoPrefix   = ".nv.info."
	SharedPrefix = ".nv.shared."
	LocalPrefix  = ".nv.local."

	bankPrefix  = ".nv.constant"
	sectionInfo = ".nv.info"
)

type loader struct {
	*File
	module  *Module
	kernels map[string]*Kernel
	log     strings.Builder

	// Of several such sections gdev keeps the last.
	symbols, strings, info Section
	globalIndex            int
}

// Load reads a 64-bit cubin. It refuses a file only where gdev's loader would
// fail, or would touch memory outside the file.
func Load(data []byte) (*Module, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if !f.Is64 {
		return nil, Err32Bit
	}
	return f.Module()
}

// Module is [Load] for a file of either word size.
func (f *File) Module() (*Module, error) {
	m := &Module{}
	l := &loader{File: f, module: m, kernels: map[string]*Kernel{}, symbols: f.Sections[0]}
	for i, s := range f.Sections {
		if err := l.readSection(i, s); err != nil {
			return nil, fmt.Errorf("section %d: %w", i, err)
		}
	}
	if err := l.readSymbols(); err != nil {
		return nil, err
	}
	if err := l.readModuleInfo(); err != nil {
		return nil, err
	}
	l.readSkipped()
	for _, k := range m.Kernels {
		slices.Reverse(k.Params)
	}
	m.Log = l.log.String()
	return m, nil
}

func (l *loader) logf(format string, args ...any) {
	fmt.Fprintf(&l.log, "[gdev] "+format, args...)
}

func (l *loader) kernel(name string) *Kernel {
	k := l.kernels[name]
	if k == nil {
		k = &Kernel{Name: name}
		l.kernels[name] = k
		l.module.Kernels = append(l.module.Kernels, k)
	}
	return k
}

func (l *loader) readSection(index int, s Section) error {
	switch s.Type {
	case elf.SHT_SYMTAB:
		l.symbols = s
		return nil
	case elf.SHT_STRTAB:
		l.strings = s
		return nil
	case elf.SHT_REL:
		return nil
	}
	name, err := l.Name(s)
	if err != nil {
		return err
	}
	switch {
	case strings.HasPrefix(name, TextPrefix):
		k := l.kernel(name[len(TextPrefix):])
		k.Registers, k.Barriers = s.Info>>24&0x3f, uint32(s.Flags>>20&0xf)
		k.Code, err = l.Data(s)
	case strings.HasPrefix(name, bankPrefix):
		err = l.readBank(name, s)
	case strings.HasPrefix(name, SharedPrefix):
		l.kernel(name[len(SharedPrefix):]).SharedSize = uint32(s.Size)
	case strings.HasPrefix(name, LocalPrefix):
		k := l.kernel(name[len(LocalPrefix):])
		k.LocalSize, k.NegativeLocalSize = uint32(s.Size), 0x7c0
	case strings.HasPrefix(name, InfoPrefix):
		err = l.readKernelInfo(l.kernel(name[len(InfoPrefix):]), s)
	case name == sectionInfo:
		l.info, l.module.HasInfo = s, true
	case name == SectionGlobal:
		l.globalIndex = index
	}
	return err
}

func (l *loader) readBank(name string, s Section) (err error) {
	bank, kernel := splitBankName(name)
	switch {
	case bank < 0 && kernel == "":
		return damaged("%q names no constant bank below %d", name, Banks)
	case kernel == "":
		l.module.Banks[bank], err = l.Data(s)
	case bank >= 0:
		l.kernel(kernel).Banks[bank], err = l.Data(s)
	}
	return err
}

// bankName is as lax as the scanf format ".nv.constant%d.%s".
var bankName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\.nv\.constant[[:space:]]*([-+]?\d+)(?:\.[[:space:]]*([^[:space:]]+))?`)
})

// splitBankName returns a bank of -1 when the name has none in range.
func splitBankName(name string) (bank int, kernel string) {
	match := bankName().FindStringSubmatch(name)
	if match == nil {
		return -1, ""
	}
	// Atoi turns an overflow into the nearest number.
	if bank, _ := strconv.Atoi(match[1]); bank >= 0 && bank < Banks {
		return bank, match[2]
	}
	return -1, match[2]
}
