package engine

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

// AllLanes is the mask of a full warp; lane n is bit n.
const AllLanes = ^uint32(0)

// Lanes is one register across a warp.
type Lanes [WarpSize]uint64

// Fill sets every lane.
func (l *Lanes) Fill(value uint64) {
	for lane := range l {
		l[lane] = value
	}
}

// Merge copies the masked lanes from src.
func (l *Lanes) Merge(src *Lanes, mask uint32) {
	if mask == AllLanes {
		*l = *src
		return
	}
	for ; mask != 0; mask &= mask - 1 {
		lane := FirstLane(mask)
		l[lane] = src[lane]
	}
}

// FirstLane returns the lowest lane of a mask, or 0 if it is empty.
func FirstLane(mask uint32) int { return bits.TrailingZeros32(mask) & (WarpSize - 1) }

// EachLane yields the lanes of a mask, lowest first.
func EachLane(mask uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0 && yield(FirstLane(rest)); {
			rest &= rest - 1
		}
	}
}

// A Warp is the part of a warp's state that does not depend on its instruction set.
type Warp struct {
	Block    *Block
	Index    int      // within the block
	ThreadID [3]Lanes // x, y and z

	Live    uint32 // lanes that have not exited
	Waiting uint32 // lanes held at a barrier
	Traced  uint32 // the lane that the launch follows, if it is in this warp

	PC    int   // the executor sets it before anything that may fault
	Fuel  int   // instructions left in this turn
	Steps int64 // instructions so far in this block; also the simulated clock

	// Tally holds, for each lane, the outcome of the last barrier that it left.
	Tally [WarpSize]Tally

	executor    Executor
	usesLocal   bool
	present     uint32
	lastActive  uint32
	threadSteps int64
	waitPC      [WarpSize]int
	local       [WarpSize][]byte
}

func (w *Warp) start() {
	w.Live, w.Waiting, w.Traced, w.PC, w.Steps, w.threadSteps = w.present, 0, 0, 0, 0, 0
	if trace := w.Block.Launch.Trace; trace != nil && trace.Block == w.Block.ID {
		for lane := range WarpSize {
			if w.Thread(lane) == trace.Thread {
				w.Traced = 1 << lane
			}
		}
	}
	if w.usesLocal { // a thread may have ended inside a call
		w.ResizeLocal(w.present, 0)
	}
	if w.Block.Kernel.LocalSize > 0 {
		w.ResizeLocal(w.present, w.Block.Kernel.LocalSize)
	}
	w.executor.Start()
}

// Thread returns a lane's coordinates in the block.
func (w *Warp) Thread(lane int) Dim {
	return Dim{uint32(w.ThreadID[0][lane]), uint32(w.ThreadID[1][lane]), uint32(w.ThreadID[2][lane])}
}

// Count charges the warp for instructions executed by the active lanes.
func (w *Warp) Count(instructions int, active uint32) {
	w.Fuel -= instructions
	w.Steps += int64(instructions)
	w.threadSteps += int64(instructions * bits.OnesCount32(active))
	w.lastActive = active
}

// Exit ends the masked threads. No barrier waits for them any longer.
func (w *Warp) Exit(mask uint32) {
	w.Live &^= mask
	for id := range w.Block.barriers {
		if w.Block.barriers[id].inUse {
			w.Block.releaseIfComplete(id, 0)
		}
	}
}

// ResizeLocal sets the size of the masked threads' local memory. New bytes are zero.
func (w *Warp) ResizeLocal(mask uint32, size int) {
	if size > MaxLocal {
		w.Fail(StackOverflow, FirstLane(mask), "%d bytes of local memory; the limit is %d", size, MaxLocal)
	}
	for w.usesLocal = true; mask != 0; mask &= mask - 1 {
		local := &w.local[FirstLane(mask)]
		kept := min(len(*local), size)
		*local = slices.Grow((*local)[:kept], size-kept)[:size]
		clear((*local)[kept:])
	}
}

// Local returns a thread's local memory.
func (w *Warp) Local(lane int) []byte { return w.local[lane] }

// TraceStep writes the trace's line for the current instruction.
func (w *Warp) TraceStep(effect string) {
	at := w.Block.Kernel.Program.Position(w.PC)
	line := fmt.Sprintf("%v: %s", at, at.Text)
	if effect != "" {
		line = fmt.Sprintf("%-64s // %s", line, effect)
	}
	_, _ = fmt.Fprintln(w.Block.Launch.Trace.Out, line) // a lost trace must not change the run
}
