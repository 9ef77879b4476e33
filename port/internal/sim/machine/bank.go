package machine

import (
	"bytes"
	"encoding/binary"

	"github.com/sworn/sworn/port/internal/sim/engine"
)

// driverWords are the places of what a driver puts in the constant banks.
type driverWords struct {
	// launch is where these follow each other in bank 0: the shared and the
	// local window, the block's size, and the grid's.
	launch   int
	stackTop bankWord
}

func (p *program) driverWords() driverWords {
	if p.source.Arch >= 30 {
		return driverWords{0x20, bankWord{0, 0x44}}
	}
	return driverWords{0, bankWord{1, 0x100}}
}

func (p *program) reserveDriverWords() {
	extend := func(bank, size int) {
		data := make([]byte, max(alignUp(size, 8), len(p.banks[bank])))
		copy(data, p.banks[bank])
		p.banks[bank] = data
	}
	words := p.driverWords()
	extend(0, max(p.paramBase+p.kernel.ParamSize, words.launch+8*4))
	extend(words.stackTop.bank, words.stackTop.offset+4)
}

// banksFor returns the constant banks as a launch sees them.
func (p *program) banksFor(launch *engine.Launch) *banks {
	b, words := p.banks, p.driverWords()
	b[0], b[1] = bytes.Clone(b[0]), bytes.Clone(b[1])
	block, grid := launch.Block, launch.Grid
	for i, value := range [...]uint32{engine.SharedWindow, engine.LocalWindow, block.X, block.Y, block.Z, grid.X, grid.Y, grid.Z} {
		binary.LittleEndian.PutUint32(b[0][words.launch+4*i:], value)
	}
	binary.LittleEndian.PutUint32(b[words.stackTop.bank][words.stackTop.offset:], uint32(p.kernel.LocalSize))
	copy(b[0][p.paramBase:], launch.Params)
	return &b
}

// constant returns the slot of a word in a bank.
func (in *instruction) constant(bank, offset int) slot {
	word, size := bankWord{bank, offset}, len(in.banks[bank])
	switch words := in.driverWords(); {
	case offset+4 > size:
		in.refuse(engine.OutOfBounds, "c[%#x][%#x] is outside its bank, which has %d bytes", bank, offset, size)
	case offset%4 != 0:
		in.refuse(engine.Misaligned, "4-byte load at c[%#x][%#x]", bank, offset)
	case word == words.stackTop:
		in.readsStack = true
	case word == bankWord{0, words.launch + 4}:
		in.usesLocal = true
	}
	s, found := in.constants[word]
	if !found {
		s = in.bind(fixed{bankWord: word})
		in.constants[word] = s
	}
	return s
}

func lowerLoadConstant(in *instruction) {
	source := &in.Operands[1]
	a, count := in.accessSize()
	bank, base, offset, size := source.Bank, slot(source.Reg), uint32(source.Value), a.Size*uint64(count)
	if int(offset+4) <= len(in.banks[bank]) && base == zero && offset%4 == 0 {
		in.constant(int(bank), int(offset)) // for what it notes about the stack
	}
	targets := in.writeRegisters(&in.Operands[0], count)
	in.emit(func(x *executor, mask uint32) {
		data := x.banks[bank]
		for lane := range engine.EachLane(mask) {
			at := uint64(uint32(x.r[base][lane]) + offset)
			if offset >= maxBankSize/2 && at >= maxBankSize { // the offset was negative
				at -= maxBankSize
			}
			if at+size > uint64(len(data)) {
				x.Fail(engine.OutOfBounds, lane, "%d-byte load at c[%#x][%#x]; the bank has %d bytes", size, bank, at, len(data))
			}
			if at%size != 0 {
				x.Fail(engine.Misaligned, lane, "%d-byte load at c[%#x][%#x]", size, bank, at)
			}
			for i, d := range targets {
				x.r[d][lane] = engine.Get(data[at+uint64(4*i):][:a.Size], a.Signed)
			}
		}
	})
}
