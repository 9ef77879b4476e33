package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoKernel marks the request for a kernel that a module does not have.
var ErrNoKernel = errors.New("no such kernel")

// A Symbol is a module's variable in global or constant memory.
type Symbol struct {
	Name       string
	Addr, Size uint64
	Constant   bool
}

// A Module is loaded code with its variables.
type Module struct {
	Kernels []*Kernel // in the file's order
	Symbols []Symbol
	// Allocations are the addresses to free with the module.
	Allocations []uint64
}

// Kernel finds an entry point; the empty name stands for the only one. The error wraps ErrNoKernel.
func (m *Module) Kernel(name string) (*Kernel, error) {
	names := make([]string, len(m.Kernels))
	for i, kernel := range m.Kernels {
		if kernel.Name == name || name == "" && len(m.Kernels) == 1 {
			return kernel, nil
		}
		names[i] = kernel.Name
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%w: the module has none", ErrNoKernel)
	case name == "":
		return nil, fmt.Errorf("%w: name one of %s", ErrNoKernel, strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("%w %q: the module has %s", ErrNoKernel, name, strings.Join(names, ", "))
}

// Symbol finds a variable.
func (m *Module) Symbol(name string) (Symbol, bool) {
	if i := slices.IndexFunc(m.Symbols, func(s Symbol) bool { return s.Name == name }); i >= 0 {
		return m.Symbols[i], true
	}
	return Symbol{}, false
}

// Unload frees a module's memory.
func (m *Memory) Unload(module *Module) error {
	var err error
	for _, addr := range module.Allocations {
		err = errors.Join(err, m.Free(addr))
	}
	module.Allocations = nil
	return err
}
