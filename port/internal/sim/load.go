package sim

import "fmt"

// LoadOptions adjust the loading of machine code.
type LoadOptions struct {
	// Relocate applies a cubin's relocations. Without it, as under gdev, a
	// kernel that uses a __device__ variable stops with an Unrelocated fault.
	Relocate bool
}

// Load reads PTX, SASS text or a cubin, told apart by content, and allocates
// its variables. Errors and faults call the image by the given name.
func (d *Device) Load(name string, _ []byte, _ LoadOptions) (*Module, error) {
	return nil, fmt.Errorf("%s: no executor is linked in yet", name)
}
