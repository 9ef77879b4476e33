// Package virtual executes PTX, the virtual instruction set.
//
// [Load] lowers each function once, to basic blocks of operations on slots. A
// slot is a register, a constant or a special register, across the 32 lanes of
// a warp, so an operation never asks what kind of operand it has.
//
// The lanes of a warp that stand at the same block form a path. The path that is
// earliest in an order of the flow graph always runs next, and paths that meet
// merge. So a warp reconverges as early as it can, however its compiler has
// laid out the blocks. A path that spins on memory gives way, as on sm_70.
package virtual
