package asm

import (
	"encoding/binary"

	"github.com/sworn/sworn/port/internal/sass"
)

// labels are those of one kernel.
type labels struct {
	addresses map[string]uint32
	// lastByHash has the quirk repeated-label: a repeat is noticed only if no
	// other name with the same hash came between.
	lastByHash map[labelHash]string
	repeated   string
	repeatedAt place
	pending    []reference
}

// reference is a use of a label, which !EndKernel resolves.
type reference struct {
	name     string
	at       place
	address  uint32 // of the instruction
	absolute bool
}

// labelHash holds the sums of up to four pairs of characters.
type labelHash struct{ first, second, fourth, last byte }

func hashLabel(name string) labelHash {
	pair := func(i int) byte {
		if i+2 > len(name) {
			return 0
		}
		return name[i] + name[i+1]
	}
	if len(name) == 1 {
		return labelHash{last: name[0]}
	}
	return labelHash{pair(0), pair(2), pair(6), pair(len(name) - 2)}
}

func (l *labels) define(name string, address uint32, at place) {
	if l.addresses == nil {
		l.addresses, l.lastByHash = map[string]uint32{}, map[labelHash]string{}
	}
	if _, known := l.addresses[name]; !known {
		l.addresses[name] = address
	}
	hash := hashLabel(name)
	if l.lastByHash[hash] == name && l.repeated == "" {
		l.repeated, l.repeatedAt = name, at
	}
	l.lastByHash[hash] = name
}

func (a *assembler) encodeTarget(f Field, text string) {
	switch {
	case text == "!":
		a.failf("the label has no name; write !NAME")
	case text[0] == '!':
		a.refer(f, trimEnd(text[1:]))
	case looksLikeConstant(text):
		a.word |= sass.IndirectBit.Mask()
		a.encodeConstant(f, text)
	case !isHex(text):
		a.failf("%s is not a target; write !NAME for a label, or an address such as 0x48", quote(text))
	default:
		a.word |= a.targetBits(a.hex(text), a.address(), f.Absolute)
	}
}

func (a *assembler) refer(f Field, name string) {
	l := &a.unit.labels
	l.pending = append(l.pending, reference{name, a.here, a.address(), f.Absolute})
}

// encodeIndirect encodes BRX's register and target.
func (a *assembler) encodeIndirect(register, target Field, operand token) {
	end := wordLength(operand.text)
	a.encodeOperand(register, a.at(operand)[:end])
	rest := operand.from(end).skipBlanks()
	// Quirk runaway-target: after a blank, the search for the target goes on in
	// the next lines, and takes a directive for a label.
	switch next := skipBlanks(a.source[rest.offset:]); {
	case a.failed:
	case rest.text != "":
		a.encodeOperand(target, a.at(rest))
	case next == "":
		a.failAt(rest, "the source ends before the target; write BRX R0 0x10")
	case end < len(operand.text) && next[0] == '!':
		a.refer(target, "")
	default:
		a.failAt(rest, "the target is missing; write BRX R0 0x10")
	}
}

// targetBits encodes a target for the instruction at an address.
func (a *assembler) targetBits(target, address uint32, absolute bool) uint64 {
	const reach = 1 << 24
	if !absolute {
		target -= address + wordSize
	}
	limit := int32(reach/2 - 1)
	if int32(target) < 0 {
		// Quirk target-range: a backward distance may be twice what fits, and two
		// huge ones overflow past the check.
		target, limit = (-target^(reach-1))+1, reach-1
	}
	if int32(target) > limit {
		a.failf("the target is out of reach; keep it within %#x bytes", reach/2-1)
	}
	return sass.LongBits.Place(uint64(target))
}

// resolveLabels fails at the place of the fault, which is before this line.
func (a *assembler) resolveLabels() {
	l, end := &a.unit.labels, a.here
	if l.repeated != "" {
		a.here = l.repeatedAt
		a.failf("label %s is defined twice; rename one", quote(l.repeated))
	}
	for len(l.pending) > 0 && !a.failed {
		a.resolve(l.pending[0])
		if a.failed {
			a.note(end, "the kernel ends here")
		} else {
			l.pending = l.pending[1:]
		}
	}
	// The kernel stays open, so every later one would be refused too.
	a.muted = a.muted || a.failed
}

func (a *assembler) resolve(r reference) {
	a.here = r.at
	target, known := a.unit.labels.addresses[r.name]
	if !known {
		a.failLabel(r.name)
		return
	}
	code := a.unit.Code[r.address:]
	binary.LittleEndian.PutUint64(code, binary.LittleEndian.Uint64(code)|a.targetBits(target, r.address, r.absolute))
}
