package sim

import (
	"github.com/sworn/sworn/port/internal/ptx"
	"github.com/sworn/sworn/port/internal/sim/virtual"
)

// LoadOptions adjust the loading of machine code.
type LoadOptions struct {
	// Relocate applies a cubin's relocations. Without it, as under gdev, a
	// kernel that uses a __device__ variable stops with an Unrelocated fault.
	Relocate bool
}

// Load reads PTX, SASS text or a cubin, told apart by content, and allocates
// its variables. Errors and faults call the image by the given name.
func (d *Device) Load(name string, image []byte, _ LoadOptions) (*Module, error) {
	source, err := ptx.Parse(name, image)
	if err != nil {
		return nil, err
	}
	return virtual.Load(&d.Memory, source)
}
