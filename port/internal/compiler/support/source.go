// Package support is the device's run time: the parts of Go's operators that are
// easier to write in Go than to emit. The compiler inlines them like any other function.
package support

import _ "embed" // for Source

// Source is the file that the compiler compiles. It imports nothing.
//
//go:embed support.go
var Source []byte
