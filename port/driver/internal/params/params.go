// Package params turns a launch's arguments into the bytes that a kernel reads.
package params

import (
	"encoding/binary"
	"fmt"

	"github.com/sworn/sworn/port/driver"
)

// Values returns the bytes of each argument. An address has 64 bits.
func Values(args []driver.Arg) [][]byte {
	values := make([][]byte, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case driver.Ptr:
			values[i] = binary.LittleEndian.AppendUint64(nil, uint64(arg))
		case driver.Bytes:
			values[i] = arg
		}
	}
	return values
}

// Count refuses a wrong number of arguments.
func Count(got, want int) error {
	if got != want {
		return fmt.Errorf("%w: %d arguments for %d parameters", driver.ErrInvalidValue, got, want)
	}
	return nil
}

// Check compares arguments with the sizes of a kernel's parameters.
func Check(values [][]byte, sizes []int) error {
	if err := Count(len(values), len(sizes)); err != nil {
		return err
	}
	for i, value := range values {
		if len(value) != sizes[i] {
			return fmt.Errorf("%w: argument %d has %d bytes, its parameter %d", driver.ErrInvalidValue, i, len(value), sizes[i])
		}
	}
	return nil
}
