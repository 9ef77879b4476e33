package cubin

import "debug/elf"

// The records of a 32-bit cubin, which can be disassembled but not loaded.

// header32 returns the section table's offset, and the header from its flags on.
func header32(b []byte) (table uint64, tail []byte) { return uint64(le.Uint32(b[0x20:])), b[0x24:] }

func section32(b []byte) Section {
	return Section{
		name: le.Uint32(b), Type: elf.SectionType(le.Uint32(b[4:])), Flags: uint64(le.Uint32(b[8:])),
		Offset: uint64(le.Uint32(b[16:])), Size: uint64(le.Uint32(b[20:])), Link: le.Uint32(b[24:]), Info: le.Uint32(b[28:]),
	}
}

func symbol32(b []byte) (symbol Symbol, section int) {
	return Symbol{Info: b[12], Value: uint64(le.Uint32(b[4:])), Size: uint64(le.Uint32(b[8:]))}, int(le.Uint16(b[14:]))
}
