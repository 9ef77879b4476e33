package gpu

// WarpSize is the number of threads that shuffle and vote together.
const WarpSize = 32

// Dim3 is a size or a position in three dimensions.
type Dim3 struct{ X, Y, Z int }

// Thread is one running instance of a kernel. It is not a parameter on the
// device; as plain Go, only [Launch] makes a usable one.
type Thread struct{ state *threadState }

type threadState struct {
	block *block
	index Dim3
	rank  int // in the block, X fastest
}

// GlobalID is the thread's position in the whole grid along X.
func (t Thread) GlobalID() int { return t.GlobalIdx().X }

// GlobalSize is the number of threads in the grid along X.
func (t Thread) GlobalSize() int { return t.GridDim().X * t.BlockDim().X }

// GlobalIdx is the thread's position in the whole grid.
func (t Thread) GlobalIdx() Dim3 {
	block, size, thread := t.BlockIdx(), t.BlockDim(), t.ThreadIdx()
	return Dim3{block.X*size.X + thread.X, block.Y*size.Y + thread.Y, block.Z*size.Z + thread.Z}
}

// ThreadIdx is the thread's position in its block.
func (t Thread) ThreadIdx() Dim3 { return t.state.index }

// BlockIdx is the block's position in the grid.
func (t Thread) BlockIdx() Dim3 { return t.state.block.index }

// BlockDim is the size of a block, in threads.
func (t Thread) BlockDim() Dim3 { return t.state.block.launch.Block }

// GridDim is the size of the grid, in blocks.
func (t Thread) GridDim() Dim3 { return t.state.block.launch.Grid }

// Barrier waits for every thread of the block that has not returned. What they
// wrote before it is visible after it.
func (t Thread) Barrier() { t.state.block.meet(&t.state.block.all, 0, 0) }

// Answer returns 42. It is the smallest intrinsic, and the model for adding one.
func (t Thread) Answer() int32 { return 42 }
