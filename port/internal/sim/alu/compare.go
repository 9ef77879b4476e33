package alu

import "github.com/sworn/sworn/port/internal/sim/ieee"

// A Relation is the set of outcomes for which a comparison is true. Its bits
// are those of the condition field in machine code.
type Relation uint8

// The outcomes of comparing two values.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	Unordered
)

// Floats reports whether the relation holds between x and y.
func (r Relation) Floats(x, y float64) bool {
	switch {
	case x < y:
		return r&Less != 0
	case x > y:
		return r&Greater != 0
	case x == y:
		return r&Equal != 0
	}
	return r&Unordered != 0
}

// CompareFloats returns the operation d = a r b, as 0 or 1.
func (r Relation) CompareFloats(f ieee.Format, flush bool) Wide {
	return func(d, a, b, _ *Lanes) {
		for i := range d {
			x, y := a[i], b[i]
			if flush {
				x, y = f.Flush(x), f.Flush(y)
			}
			if f == ieee.Single {
				d[i] = Bit(r.Floats(float64(ieee.Float32(x)), float64(ieee.Float32(y))))
			} else {
				d[i] = Bit(r.Floats(f.Value(x), f.Value(y)))
			}
		}
	}
}

// CompareInts returns the operation d = a r b, as 0 or 1.
func (r Relation) CompareInts(t Int) Wide {
	// Masking, and flipping the sign bit, leave an unsigned comparison.
	width, sign := ^uint64(0)>>(64-t.Bits), Bit(t.Signed)<<(t.Bits-1)
	var invert uint64
	if r &^= Unordered; r == Less|Equal || r == Greater|Equal || r == Less|Greater || r == Less|Equal|Greater {
		r, invert = r^(Less|Equal|Greater), 1
	}
	switch r {
	case 0:
		return func(d, _, _, _ *Lanes) { d.Fill(invert) }
	case Equal:
		return func(d, a, b, _ *Lanes) {
			for i := range d {
				d[i] = Bit((a[i]^b[i])&width == 0) ^ invert
			}
		}
	}
	return func(d, a, b, _ *Lanes) {
		if r == Greater {
			a, b = b, a
		}
		if t.Bits == 32 {
			lessWords(d, a, b, uint32(sign), invert)
			return
		}
		for i := range d {
			d[i] = Bit(a[i]&width^sign < b[i]&width^sign) ^ invert
		}
	}
}

// lessWords takes the borrow of a subtraction for the outcome. Inlined in a closure it is slower.
//
//go:noinline
func lessWords(d, a, b *Lanes, sign uint32, invert uint64) {
	for i := 0; i < len(d)-3; i += 4 {
		d[i] = (uint64(uint32(a[i])^sign)-uint64(uint32(b[i])^sign))>>63 ^ invert
		d[i+1] = (uint64(uint32(a[i+1])^sign)-uint64(uint32(b[i+1])^sign))>>63 ^ invert
		d[i+2] = (uint64(uint32(a[i+2])^sign)-uint64(uint32(b[i+2])^sign))>>63 ^ invert
		d[i+3] = (uint64(uint32(a[i+3])^sign)-uint64(uint32(b[i+3])^sign))>>63 ^ invert
	}
}

// LaneMasks gives each lane the mask of the lanes whose numbers stand in the relation to its own.
func (r Relation) LaneMasks(d *Lanes) {
	for lane := range d {
		own := uint32(1) << lane
		d[lane] = Bit(r&Less != 0)*uint64(own-1) | Bit(r&Equal != 0)*uint64(own) | Bit(r&Greater != 0)*uint64(-own<<1)
	}
}
