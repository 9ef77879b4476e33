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

// Slot is the place of a parameter in a kernel's block of them.
type Slot struct{ Offset, Size int }

// Pack stores each argument in its slot of block. Code with 32-bit pointers
// takes an address that fits.
func Pack(block []byte, slots []Slot, args []driver.Arg) error {
	values, sizes := Values(args), make([]int, len(slots))
	for i, slot := range slots {
		sizes[i] = slot.Size
		if i < len(args) && slot.Size == 4 {
			if address, ok := args[i].(driver.Ptr); ok && address>>32 == 0 {
				values[i] = values[i][:4]
			}
		}
	}
	if err := Check(values, sizes); err != nil {
		return err
	}
	for i, slot := range slots {
		copy(block[slot.Offset:], values[i])
	}
	return nil
}
