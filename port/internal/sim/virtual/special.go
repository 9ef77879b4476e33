package virtual

import (
	"strings"

	"github.com/sworn/sworn/port/internal/sim/alu"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

// A special is a read-only register that is fixed while a block runs.
type special struct {
	name string
	axis int
}

func (in *instruction) readSpecial(name, suffix string) slot {
	switch name {
	case "%tid", "%ntid", "%ctaid", "%nctaid":
		axis := max(strings.Index("xyzw", suffix), strings.Index("rgba", suffix))
		if len(suffix) != 1 || axis < 0 {
			in.failf("%s needs .x, .y or .z", name)
		}
		if axis == 3 {
			return zero
		}
		return in.bindOnce(binding{special: special{name, axis}})
	case "%laneid", "%warpid", "%dynamic_smem_size", "%total_smem_size",
		"%lanemask_eq", "%lanemask_le", "%lanemask_lt", "%lanemask_ge", "%lanemask_gt":
		return in.bindOnce(binding{special: special{name: name}})
	case "%nwarpid":
		return in.constant(engine.MaxBlockThreads / engine.WarpSize)
	case "%nsmid", "%gridid":
		return in.constant(1)
	case "%clock", "%clock64", "%globaltimer", "%globaltimer_lo":
		return in.readClock(0)
	case "%clock_hi", "%globaltimer_hi":
		return in.readClock(32)
	}
	if name != "%smid" && !strings.HasPrefix(name, "%envreg") && !strings.HasPrefix(name, "%pm") {
		panic(unsupported("special register " + name))
	}
	return zero
}

// readClock counts the warp's instructions, of which a block's are all charged at its start.
func (in *instruction) readClock(shift int) slot {
	d, b, before := in.temp(), in.current, in.current.count
	in.fn.unspecified = true
	in.emit(func(x *executor, mask uint32) {
		x.spare.Fill(uint64(x.Steps-int64(b.count-before)) * (1 + x.Block.Launch.Nudge) >> shift)
		x.r[d].Merge(&x.spare, mask)
	})
	return d
}

// fill gives a special register its value in a warp.
func (s special) fill(w *engine.Warp, d *lanes) {
	launch := w.Block.Launch
	switch s.name {
	case "%tid":
		alu.Move(d, &w.ThreadID[s.axis], nil, nil)
	case "%ntid":
		d.Fill(uint64(launch.Block.Axis(s.axis)))
	case "%ctaid":
		d.Fill(uint64(w.Block.ID.Axis(s.axis)))
	case "%nctaid":
		d.Fill(uint64(launch.Grid.Axis(s.axis)))
	case "%warpid":
		d.Fill(uint64(w.Index))
	case "%dynamic_smem_size":
		d.Fill(uint64(launch.Shared))
	case "%total_smem_size":
		d.Fill(uint64(len(w.Block.Shared)))
	case "%laneid":
		for lane := range d {
			d[lane] = uint64(lane)
		}
	default:
		relation, _ := relationNamed(strings.TrimPrefix(s.name, "%lanemask_"))
		relation.LaneMasks(d)
	}
}
