package machine

import (
	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

func lowerSpecial(in *instruction) {
	number := int(in.Operands[1].Value)
	fill := specialRegister(number)
	if fill == nil {
		in.refuse(engine.Unsupported, "special register %d", number)
	}
	d := in.write(&in.Operands[0])
	in.emit(func(x *executor, mask uint32) {
		fill(x.Warp, &x.spare)
		x.r[d].Merge(&x.spare, mask)
	})
}

// specialRegister returns what fills in a special register, or nil.
func specialRegister(number int) func(w *engine.Warp, d *lanes) {
	const firstCounter, lastCounter, sharedWindowSize, localWindowSize = 4, 11, sass.SRSharedWindow + 1, sass.SRLocalWindow + 1
	uniform := func(value func(w *engine.Warp) uint32) func(*engine.Warp, *lanes) {
		return func(w *engine.Warp, d *lanes) { d.Fill(uint64(value(w))) }
	}
	constant := func(value uint32) func(*engine.Warp, *lanes) {
		return uniform(func(*engine.Warp) uint32 { return value })
	}
	switch number {
	case sass.SRLaneID:
		return func(_ *engine.Warp, d *lanes) { numberLanes(d, 0) }
	case sass.SRVirtualID:
		return func(w *engine.Warp, d *lanes) { numberLanes(d, uint64(w.Index)<<8) }
	case sass.SRThread:
		return func(w *engine.Warp, d *lanes) {
			for i := range d {
				d[i] = w.ThreadID[0][i] | w.ThreadID[1][i]<<16 | w.ThreadID[2][i]<<26
			}
		}
	case sass.SRThreadX, sass.SRThreadX + 1, sass.SRThreadX + 2:
		return func(w *engine.Warp, d *lanes) { *d = w.ThreadID[number-sass.SRThreadX] }
	case sass.SRBlockX, sass.SRBlockX + 1, sass.SRBlockX + 2:
		return uniform(func(w *engine.Warp) uint32 { return w.Block.ID.Axis(number - sass.SRBlockX) })
	case sass.SRBlockSizeX - 1:
		return uniform(func(w *engine.Warp) uint32 { return uint32(w.Block.Launch.Block.Count()) })
	case sass.SRBlockSizeX, sass.SRBlockSizeX + 1, sass.SRBlockSizeX + 2:
		return uniform(func(w *engine.Warp) uint32 { return w.Block.Launch.Block.Axis(number - sass.SRBlockSizeX) })
	case sass.SRGridSizeX, sass.SRGridSizeX + 1, sass.SRGridSizeX + 2:
		return uniform(func(w *engine.Warp) uint32 { return w.Block.Launch.Grid.Axis(number - sass.SRGridSizeX) })
	case sass.SRSharedWindow:
		return constant(engine.SharedWindow)
	case sass.SRLocalWindow:
		return constant(engine.LocalWindow)
	case sharedWindowSize, localWindowSize:
		return constant(engine.WindowSize)
	case sass.SRSharedSize:
		return uniform(func(w *engine.Warp) uint32 { return uint32(len(w.Block.Shared)) })
	case sass.SREqualMask, sass.SREqualMask + 1, sass.SREqualMask + 2, sass.SREqualMask + 3, sass.SREqualMask + 4:
		return func(_ *engine.Warp, d *lanes) { laneRelations[number-sass.SREqualMask].LaneMasks(d) }
	case sass.SRClockLow:
		return uniform(func(w *engine.Warp) uint32 { return uint32(w.Steps) })
	case sass.SRClockHigh:
		return uniform(func(w *engine.Warp) uint32 { return uint32(w.Steps >> 32) })
	}
	if number >= firstCounter && number <= lastCounter {
		return constant(0)
	}
	return nil
}

var laneRelations = [...]alu.Relation{alu.Equal, alu.Less, alu.Less | alu.Equal, alu.Greater, alu.Greater | alu.Equal}

func numberLanes(d *lanes, plus uint64) {
	for lane := range d {
		d[lane] = uint64(lane) + plus
	}
}
