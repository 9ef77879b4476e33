package cubin

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// MaxSize is the largest cubin that the tools read.
const MaxSize = 256 << 20

// ErrTooLarge refuses a file of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

// ReadFile reads a cubin or a source file of at most MaxSize bytes.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	var data []byte
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		if info.Size() > MaxSize {
			return nil, ErrTooLarge
		}
		data = make([]byte, info.Size())
		n, _ := io.ReadFull(file, data) // an error comes back below
		data = data[:n]
	}
	// Pipes and some special files have no size.
	rest, err := io.ReadAll(io.LimitReader(file, int64(MaxSize-len(data))+1))
	if len(data)+len(rest) > MaxSize {
		return nil, ErrTooLarge
	}
	return append(data, rest...), err
}

func budgetFor(data []byte) int64 { return 16*int64(len(data)) + 1<<20 }

func (f *File) spend(size int) error {
	if f.budget -= int64(size); f.budget < 0 {
		return damaged("its sections and names overlap more than 16 times over")
	}
	return nil
}

// scan returns the bytes before the first zero, while the budget lasts.
func (f *File) scan(data []byte) (text []byte, found bool, err error) {
	if f.budget >= 0 {
		text, _, found = bytes.Cut(data, []byte{0})
	}
	if err := f.spend(len(text)); err != nil {
		return nil, false, err
	}
	return text, found, nil
}
