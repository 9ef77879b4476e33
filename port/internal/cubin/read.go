package cubin

import (
	"fmt"
	"io"
	"os"
)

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
