// Package engine is what the PTX and machine-code executors share: device
// memory, the grid, the scheduling of warps, barriers, faults and tracing.
//
// An executor supplies a [Program], which makes one [Executor] for each [Warp].
// The engine runs the warps of a block in turn, a fixed slice of instructions
// each, so a launch has exactly one outcome. An executor keeps the registers
// and the control flow, and calls its Warp for everything else. A fault unwinds
// through the executor to [Memory.Run], so instructions return no errors.
package engine
