package cubin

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
	size, read := uint64(layout64.symbol), symbol64
	if !l.Is64 {
		size, read = uint64(layout32.symbol), symbol32
	}
	for at := uint64(0); at < l.symbols.Size; at += size {
		entry, err := l.slice(l.symbols.Offset+at, size, "a symbol")
		if err != nil {
			if l.module.Abandoned {
				break // gdev has stopped reading
			}
			return err
		}
		symbol, section := read(entry)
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

func symbol64(b []byte) (symbol Symbol, section int) {
	return Symbol{Info: b[4], Value: le.Uint64(b[8:]), Size: le.Uint64(b[16:])}, int(le.Uint16(b[6:]))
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
