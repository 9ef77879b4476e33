// Package alu holds the operations on values that PTX and machine code have in
// common. Values travel in uint64; the bits above an operand's width are
// ignored on the way in and mean nothing on the way out.
package alu

import "github.com/sworn/sworn/port/internal/sim/engine"

// Lanes is one register across a warp.
type Lanes = engine.Lanes

// A Scalar computes one lane.
type Scalar func(a, b, c uint64) uint64

// A Wide computes all lanes; d may be one of the sources. The frequent
// operations have one, because a call for each lane costs more than they do.
type Wide func(d, a, b, c *Lanes)

// Apply computes the masked lanes.
func (f Scalar) Apply(d, a, b, c *Lanes, mask uint32) {
	for ; mask != 0; mask &= mask - 1 {
		lane := engine.FirstLane(mask)
		d[lane] = f(a[lane], b[lane], c[lane])
	}
}

// Apply computes the masked lanes, by way of spare if they are not all.
func (f Wide) Apply(d, a, b, c, spare *Lanes, mask uint32) {
	if mask == engine.AllLanes {
		f(d, a, b, c)
		return
	}
	f(spare, a, b, c)
	d.Merge(spare, mask)
}

// Bit returns 1 for true.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Ballot returns the mask of the lanes whose low bit is set.
func Ballot(p *Lanes) (mask uint32) {
	for lane := 0; lane <= engine.WarpSize-4; lane += 4 {
		mask = mask>>4 | uint32(p[lane]&1+p[lane+1]&1*2+p[lane+2]&1*4+p[lane+3]&1*8)<<28
	}
	return mask
}

// Move is d = a.
func Move(d, a, _, _ *Lanes) { *d = *a }

// Add is d = a + b.
func Add(d, a, b, _ *Lanes) {
	for i := 0; i < len(d)-3; i += 4 {
		d[i] = a[i] + b[i]
		d[i+1] = a[i+1] + b[i+1]
		d[i+2] = a[i+2] + b[i+2]
		d[i+3] = a[i+3] + b[i+3]
	}
}

// Sub is d = a - b.
func Sub(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = a[i] - b[i]
	}
}

// MulAdd is the low part of d = a*b + c.
func MulAdd(d, a, b, c *Lanes) {
	for i := range d {
		d[i] = a[i]*b[i] + c[i]
	}
}

// And is d = a & b.
func And(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = a[i] & b[i]
	}
}

// Or is d = a | b.
func Or(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = a[i] | b[i]
	}
}

// Xor is d = a ^ b.
func Xor(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = a[i] ^ b[i]
	}
}

// ShiftLeft is d = a << b, for any 32-bit b.
func ShiftLeft(d, a, b, _ *Lanes) {
	for i := range d {
		d[i] = a[i] << uint32(b[i])
	}
}

// Select is d = c ? a : b, by the low bit of c.
func Select(d, a, b, c *Lanes) {
	for i := range d {
		d[i] = b[i] ^ (a[i]^b[i])&-(c[i]&1)
	}
}
