package cubin

import (
	"debug/elf"
	"strings"
)

// Values of Symbol.Info.
const (
	symbolNone           = 0x00
	symbolLocalVariable  = 0x01
	symbolLocalFunction  = 0x02
	symbolSection        = 0x03
	symbolGlobalVariable = 0x11
	symbolKernel         = 0x12
	symbolWeakFunction   = 0x22
)

func (l *loader) readSymbols() error {
	size := uint64(layout64.symbol)
	if !l.Is64 {
		size = uint64(layout32.symbol)
	}
	for at := uint64(0); at < l.symbols.Size; at += size {
		entry, err := l.slice(l.symbols.Offset+at, size, "a symbol")
		if err != nil {
			if l.module.Abandoned {
				break // gdev has stopped reading
			}
			return err
		}
		symbol, section := l.symbol(entry)
		// A bad name matters only where gdev reads it.
		symbol.Name, _ = l.text(l.strings.Offset + uint64(le.Uint32(entry)))
		symbol.Section, err = l.sectionName(section)
		l.module.Symbols = append(l.module.Symbols, symbol)
		if !l.module.Abandoned && l.classify(symbol, section) && err != nil {
			return err
		}
	}
	return nil
}

func (f *File) symbol(entry []byte) (symbol Symbol, section int) {
	if f.Is64 {
		return Symbol{Info: entry[4], Value: le.Uint64(entry[8:]), Size: le.Uint64(entry[16:])}, int(le.Uint16(entry[6:]))
	}
	return Symbol{Info: entry[12], Value: uint64(le.Uint32(entry[4:])), Size: uint64(le.Uint32(entry[8:]))}, int(le.Uint16(entry[14:]))
}

func (l *loader) sectionName(index int) (string, error) {
	if index >= len(l.Sections) {
		return "", damaged("a symbol is in section %d of %d", index, len(l.Sections))
	}
	return l.Name(l.Sections[index])
}

// classify does what gdev does with a symbol, and reports whether that needs
// the name of its section.
func (l *loader) classify(symbol Symbol, section int) bool {
	switch symbol.Info {
	case symbolNone, symbolLocalFunction, symbolSection, symbolKernel:
	case symbolLocalVariable, symbolGlobalVariable:
		if section != l.globalIndex {
			bank, _ := splitBankName(symbol.Section)
			l.module.Constants = append(l.module.Constants, Constant{symbol.Name, bank, uint32(symbol.Value), uint32(symbol.Size)})
			return true
		}
	case symbolWeakFunction:
		l.logf("sym_name: %s\n", symbol.Name)
		l.logf("sh_name: %s\n", symbol.Section)
		l.logf("st_value: %#x\n", symbol.Value)
		l.logf("st_size: %#x\n", symbol.Size)
		return true
	default:
		l.logf("/* unknown symbols: %#x\n */", symbol.Info)
		l.module.Abandoned = true
	}
	return false
}

// readRelocations skips what is damaged: gdev loads such a file. Nothing
// runs a 32-bit cubin, so its relocations are not read.
func (l *loader) readRelocations() {
	const entrySize = 16
	for _, s := range l.Sections {
		if s.Type != elf.SHT_REL || !l.Is64 {
			continue
		}
		name, _ := l.Name(s)
		entries, _ := l.Data(s)
		target := strings.TrimPrefix(name, ".rel")
		bank, kernel := splitBankName(target)
		if owner, ok := strings.CutPrefix(target, TextPrefix); ok {
			kernel = owner
		}
		for ; len(entries) >= entrySize; entries = entries[entrySize:] {
			if index := le.Uint32(entries[12:]); uint64(index) < uint64(len(l.module.Symbols)) {
				l.module.Relocations = append(l.module.Relocations, Relocation{
					Section: target, Bank: bank, Kernel: kernel, Offset: le.Uint64(entries),
					Type: RelocationType(le.Uint32(entries[8:])), Symbol: l.module.Symbols[index],
				})
			}
		}
	}
}
