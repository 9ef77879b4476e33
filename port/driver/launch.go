package driver

import (
	"bytes"
	"fmt"
	"math"
	"unsafe"
)

// Dim is a size in up to three dimensions. A dimension left 0 counts as 1.
type Dim struct{ X, Y, Z int }

// Shape says how many threads run a kernel. The zero Shape is one thread.
type Shape struct {
	Grid   Dim // in blocks
	Block  Dim // in threads
	Shared int // bytes of shared memory in a block, beyond what the kernel declares
}

// Arg is a kernel's argument: a [Ptr] or [Bytes].
type Arg interface{ isArg() }

// Bytes is an argument that is passed by value.
type Bytes []byte

func (Ptr) isArg()   {}
func (Bytes) isArg() {}

// Value passes a number, array or struct in Go's layout. It must hold no pointers.
func Value[T any](v T) Bytes {
	return bytes.Clone(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
}

// Launch starts the kernel with one argument for each of its parameters. The
// error is only about the start; see [Context.Synchronize].
func (f *Function) Launch(shape Shape, args ...Arg) error {
	return f.module.ctx.do(f.start(shape, args))
}

func (f *Function) start(shape Shape, args []Arg) func(Backend) error {
	return f.module.loaded(func(b Backend) error {
		err := checkLaunch(&shape, args)
		if err == nil {
			err = b.Launch(f.handle, shape, args)
		}
		if err != nil {
			return fmt.Errorf("launching %s: %w", f.name, err)
		}
		f.module.ctx.running = true
		return nil
	})
}

// checkLaunch fills in the shape, and refuses what is wrong on every device.
func checkLaunch(s *Shape, args []Arg) error {
	for _, n := range []*int{&s.Grid.X, &s.Grid.Y, &s.Grid.Z, &s.Block.X, &s.Block.Y, &s.Block.Z} {
		if *n < 0 || *n > math.MaxInt32 {
			return ErrInvalidValue.errorf("a dimension of %d", *n)
		}
		*n = max(*n, 1)
	}
	if s.Shared < 0 || s.Shared > math.MaxInt32 {
		return ErrInvalidValue.errorf("%d bytes of shared memory", s.Shared)
	}
	for i, arg := range args {
		if arg == nil {
			return ErrInvalidValue.errorf("argument %d is nil", i)
		}
	}
	return nil
}
