// Package native calls C libraries that are found at run time, without cgo.
package native

import (
	"bytes"
	"os"
	"unsafe"
)

// Symbol names a C function and the Go func variable that will call it.
type Symbol struct {
	Name     string
	Func     any  // a pointer to a func variable
	Optional bool // the variable stays nil if the library lacks the function
}

// Flush is fflush of the C library that a driver uses. A kernel's printf may wait
// in C's buffers, which a Go program does not write out when it exits.
type Flush func(stream uintptr) int32

// Symbol binds f.
func (f *Flush) Symbol() Symbol { return Symbol{Name: "fflush", Func: f, Optional: true} }

// Streams flushes every stream.
func (f Flush) Streams() {
	if f != nil {
		f(0)
	}
}

// Path returns the library that the environment variable names, or else the default.
func Path(variable, fallback string) string {
	if path := os.Getenv(variable); path != "" {
		return path
	}
	return fallback
}

// Text returns the C string in a buffer.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

// Data returns the address of a slice's first byte.
func Data(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
