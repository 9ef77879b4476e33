package sassgen

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass/asm"
)

// Cubin returns an assembled program with a few values changed, mostly to ones
// that mean something to the loader.
func Cubin(rng *rand.Rand) []byte {
	s := source{rng}
	program, err := asm.Assemble(Program(rng), asm.Options{})
	for err != nil {
		program, err = asm.Assemble(Program(rng), asm.Options{})
	}
	program.Is64 = !s.oneIn(50)
	data := program.Bytes()
	file, err := cubin.Parse(data)
	if err != nil {
		return data
	}
	for range s.IntN(4) {
		section := pick(s, file.Sections[1:]...)
		inSection := section.Offset + s.Uint64N(section.Size+1)
		switch at := min(int(inSection), len(data)-4); s.IntN(4) {
		case 0:
			data[s.IntN(len(data))] = byte(s.value(8))
		case 1:
			data[at] = pick[byte](s, 0, 1, 2, 0x11, 0x12, 0x22, 0x1a, '.', '1', '9', ' ', '-')
		default:
			at = max(at-int(inSection-section.Offset)%4, 0)
			tag := pick[uint16](s, 0x0001, 0x0020, 0x0204, 0x0704, 0x080d, 0x0a04, 0x0b04, 0x0c04, 0x0d04,
				0x1104, 0x1204, 0x1704, 0x1803, 0x1903, 0x1e04, 0xf000, 0xffff)
			binary.LittleEndian.PutUint16(data[at:], tag)
		}
	}
	return data
}
