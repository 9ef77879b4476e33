package engine

import (
	"encoding/binary"
	"fmt"
)

// A Space says how to read an address.
type Space uint8

// The address spaces. Constants live in read-only global allocations.
const (
	Generic Space = iota
	Global
	Shared
	Local
	Params // a generic address in ParamWindow, or else a local one
)

// An Access describes a load, store or atomic operation.
type Access struct {
	Space    Space
	Size     uint64 // of one element: 1, 2, 4 or 8
	Signed   bool   // a load extends the sign, not zero, to 64 bits
	Float    bool   // only for Store.Float
	Volatile bool   // only for Store.Ordered
	// A lane's address is (its register + Offset) & AddrMask.
	Offset, AddrMask uint64
}

// Load reads len(dst) consecutive elements for each masked lane.
func (w *Warp) Load(a *Access, addr *Lanes, mask uint32, dst ...*Lanes) {
	if len(dst) == 1 && a.Size == 4 {
		if mask = w.loadWords(a, addr, mask, dst[0]); mask == 0 {
			return
		}
	}
	for ; mask != 0; mask &= mask - 1 {
		lane := FirstLane(mask)
		data, _ := w.locate(a.Space, lane, (addr[lane]+a.Offset)&a.AddrMask, a.Size*uint64(len(dst)), false)
		for _, d := range dst {
			d[lane], data = Get(data[:a.Size], a.Signed), data[a.Size:]
		}
	}
}

// loadWords is the common case, in which the lanes read words from one
// allocation. It returns the lanes that it has left undone.
func (w *Warp) loadWords(a *Access, addr *Lanes, mask uint32, dst *Lanes) uint32 {
	data, offset := w.window(a, addr[FirstLane(mask)])
	if len(data) < 4 {
		return mask
	}
	_, addrMask, last := dst[0], a.AddrMask, uint64(len(data)-4)
	if mask == AllLanes && addrMask == ^uint64(0) && !a.Signed && w.Block.footprint == nil {
		for lane := range WarpSize {
			at := addr[lane] + offset
			if at > last || at&3 != 0 {
				return mask << lane
			}
			dst[lane] = uint64(binary.LittleEndian.Uint32(data[at : at+4 : at+4]))
		}
		return 0
	}
	var reads bitmap
	if base := a.Offset - offset; w.Block.footprint != nil && base >= GlobalBase {
		reads = w.Block.footprint.of(w.Block.memory.find(base)).reads
	}
	for ; mask != 0; mask &= mask - 1 {
		lane := FirstLane(mask)
		at := (addr[lane] + offset) & addrMask
		if at > last || at&3 != 0 {
			break
		}
		if reads != nil {
			reads.mark(at)
		}
		word := binary.LittleEndian.Uint32(data[at : at+4 : at+4])
		if dst[lane] = uint64(word); a.Signed {
			dst[lane] = uint64(int32(word))
		}
	}
	return mask
}

// LoadWord is the commonest Load of machine code: all lanes read a word from one
// allocation, and have the halves of its address in two registers. It returns the
// lanes that it has left undone.
func (w *Warp) LoadWord(a *Access, low, high, dst *Lanes) uint32 {
	data, offset := w.window(a, uint64(uint32(low[0]))|high[0]<<32)
	if len(data) < 4 || w.Block.footprint != nil {
		return AllLanes
	}
	_, last := dst[0], uint64(len(data)-4)
	for lane := range WarpSize {
		at := uint64(uint32(low[lane])) + high[lane]<<32 + offset
		if at > last || at&3 != 0 {
			return AllLanes << lane
		}
		dst[lane] = uint64(binary.LittleEndian.Uint32(data[at : at+4 : at+4]))
	}
	return 0
}

// window returns the shared or global memory that a register points into, and
// what to add to such a register to index it.
func (w *Warp) window(a *Access, register uint64) (data []byte, offset uint64) {
	addr := (register + a.Offset) & a.AddrMask
	switch {
	case a.Space == Shared:
		return w.Block.Shared, a.Offset
	case a.Space == Generic && addr-SharedWindow < WindowSize:
		return w.Block.Shared, a.Offset - SharedWindow
	case a.Space == Generic || a.Space == Global:
		if r := w.Block.memory.find(addr); r != nil {
			return r.data, a.Offset - r.base
		}
	}
	return nil, 0
}

// Store writes len(src) consecutive elements for each masked lane, lowest lane first.
func (w *Warp) Store(a *Access, addr *Lanes, mask uint32, src ...*Lanes) {
	for ; mask != 0; mask &= mask - 1 {
		lane := FirstLane(mask)
		at := (addr[lane] + a.Offset) & a.AddrMask
		data, global := w.locate(a.Space, lane, at, a.Size*uint64(len(src)), true)
		rest := data
		for _, s := range src {
			Put(rest[:a.Size], s[lane])
			rest = rest[a.Size:]
		}
		if global && w.Block.Launch.OnStore != nil {
			w.report(a, lane, at, data, a.Volatile)
		}
	}
}

// An Update gives the new contents of memory from the old and two operands.
type Update func(old, b, c uint64) uint64

// Atomic updates memory for each masked lane, lowest first, and leaves the old values in dst.
func (w *Warp) Atomic(a *Access, addr *Lanes, mask uint32, update Update, dst, b, c *Lanes) {
	for ; mask != 0; mask &= mask - 1 {
		lane := FirstLane(mask)
		at := (addr[lane] + a.Offset) & a.AddrMask
		data, global := w.locate(a.Space, lane, at, a.Size, true)
		old := Get(data, a.Signed)
		Put(data, update(old, b[lane], c[lane]))
		dst[lane] = old
		if global && w.Block.Launch.OnStore != nil {
			w.report(a, lane, at, data, true)
		}
	}
}

func (w *Warp) report(a *Access, lane int, addr uint64, data []byte, ordered bool) {
	store := Store{Block: w.Block.ID, Thread: w.Thread(lane), PC: w.PC, Addr: addr, Data: data, Ordered: ordered, Phase: w.Block.phase}
	if a.Float {
		store.Float = int(a.Size)
	}
	w.Block.Launch.OnStore(store)
}

// Read returns size bytes, a power of two, that a lane reads at addr.
func (w *Warp) Read(space Space, lane int, addr, size uint64) []byte {
	data, _ := w.locate(space, lane, addr, size, false)
	return data
}

// IsConstant reports whether a generic address lies in constant memory.
func (w *Warp) IsConstant(addr uint64) bool {
	r := w.Block.memory.find(addr)
	return r != nil && r.readOnly
}

// locate finds the bytes of one access, or faults.
func (w *Warp) locate(space Space, lane int, addr, size uint64, write bool) (data []byte, global bool) {
	space, offset := resolve(space, addr)
	var r *region
	switch space {
	case Shared:
		data = w.Block.Shared
	case Local:
		data = w.local[lane]
	case Params:
		data = w.Block.Launch.Params
	default:
		if r = w.Block.memory.find(addr); r != nil {
			data, offset = r.data, addr-r.base
		}
	}
	found, ok := within(data, offset, size)
	switch {
	case !ok:
		w.failAccess(OutOfBounds, space, lane, addr, size, write, len(data))
	case addr&(size-1) != 0:
		w.failAccess(Misaligned, space, lane, addr, size, write, len(data))
	case write && (space == Params || r != nil && r.readOnly):
		w.Fail(OutOfBounds, lane, "store to read-only memory at %#x", addr)
	case r != nil && w.Block.footprint != nil:
		w.Block.footprint.touch(r, offset, size, write)
	}
	return found, r != nil
}

// resolve returns the space that an address really lies in, and its offset there.
func resolve(space Space, addr uint64) (Space, uint64) {
	switch window := addr &^ (WindowSize - 1); {
	case space == Generic && window == SharedWindow:
		return Shared, addr - window
	case space == Generic && window == LocalWindow:
		return Local, addr - window
	case (space == Generic || space == Params) && window == ParamWindow:
		return Params, addr - window
	case space == Generic:
		return Global, addr
	case space == Params:
		return Local, addr
	}
	return space, addr
}

func (w *Warp) failAccess(kind FaultKind, space Space, lane int, addr, size uint64, write bool, extent int) {
	verb, name := "load", [...]string{Global: "global", Shared: "shared", Local: "local", Params: "parameter"}[space]
	if write {
		verb = "store"
	}
	place := fmt.Sprintf("of which there are %d bytes", extent)
	if r := w.Block.memory.find(addr); space == Global && r != nil && r.unrelocated != 0 {
		w.Fail(Unrelocated, lane, "%d-byte %s at offset %d of %s, whose address was never filled in", size, verb, addr-r.base, r.name)
	}
	if space == Global {
		place = w.Block.memory.Describe(addr)
	}
	w.Fail(kind, lane, "%d-byte %s at %#x in %s memory, %s", size, verb, addr, name, place)
}

// Get reads a little-endian value of 1, 2, 4 or 8 bytes.
func Get(data []byte, signed bool) uint64 {
	var value uint64
	switch len(data) {
	case 1:
		value = uint64(data[0])
	case 2:
		value = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		value = uint64(binary.LittleEndian.Uint32(data))
	default:
		return binary.LittleEndian.Uint64(data)
	}
	if signed {
		unused := uint(64-8*len(data)) & 63
		return uint64(int64(value<<unused) >> unused)
	}
	return value
}

// Put writes a little-endian value of 1, 2, 4 or 8 bytes.
func Put(data []byte, value uint64) {
	switch len(data) {
	case 1:
		data[0] = byte(value)
	case 2:
		binary.LittleEndian.PutUint16(data, uint16(value))
	case 4:
		binary.LittleEndian.PutUint32(data, uint32(value))
	default:
		binary.LittleEndian.PutUint64(data, value)
	}
}
