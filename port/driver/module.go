package driver

import (
	"fmt"
	"os"
)

// Module is device code loaded into a context.
type Module struct {
	ctx      *Context
	handle   Handle
	unloaded bool // guarded by ctx.mu
}

// Function is a kernel of a module.
type Function struct {
	module *Module
	handle Handle
	name   string
}

// Load loads a cubin or PTX (simulator, cuda) or SPIR-V or OpenCL C (opencl).
func (c *Context) Load(image []byte) (*Module, error) {
	m := &Module{ctx: c}
	err := c.idle(func(b Backend) (err error) {
		m.handle, err = b.Load(image)
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// LoadFile is Load for the contents of a file.
func (c *Context) LoadFile(path string) (*Module, error) {
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFileNotFound, err)
	}
	m, err := c.Load(image)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// loaded guards f against a module that is gone.
func (m *Module) loaded(f func(Backend) error) func(Backend) error {
	return func(b Backend) error {
		if m.unloaded {
			return ErrInvalidHandle.errorf("the module is unloaded")
		}
		return f(b)
	}
}

// Function finds a kernel by name.
func (m *Module) Function(name string) (*Function, error) {
	f := &Function{module: m, name: name}
	err := m.ctx.idle(m.loaded(func(b Backend) (err error) {
		f.handle, err = b.Function(m.handle, name)
		return err
	}))
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Global finds a variable by name, for copies to and from it.
func (m *Module) Global(name string) (address Ptr, size int, err error) {
	err = m.ctx.idle(m.loaded(func(b Backend) (err error) {
		address, size, err = b.Global(m.handle, name)
		return err
	}))
	return address, size, err
}

// Unload releases the module, once the running kernels have ended.
func (m *Module) Unload() error {
	return m.ctx.idle(m.loaded(func(b Backend) error {
		m.unloaded = true
		return b.Unload(m.handle)
	}))
}
