// Package job runs one kernel on a fresh device, from arguments as gpusim takes them.
package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/sworn/sworn/port/internal/sim"
)

// An Image is PTX, SASS text or a cubin, with the name that messages call it by.
type Image struct {
	Name string
	Data []byte
}

// A Job says what to run. Its arguments are never changed.
type Job struct {
	Kernel string // may be empty if the image has only one
	Args   []Arg
	// Variables replace the first bytes of the module's variables, by name.
	Variables map[string][]byte
	Load      sim.LoadOptions
	// Launch is complete but for Params. If those are set, they replace what Args would give.
	Launch sim.Launch
}

// A Region is a buffer or a module's variable.
type Region struct {
	Name string // "argument 0" or the variable's
	Arg  int    // the index among the arguments; -1 for a variable
	Addr uint64
	Data []byte
}

// A Result is the state after a run.
type Result struct {
	Kernel    *sim.Kernel
	Params    []byte
	Buffers   []Region
	Variables []Region // those in global memory
	Stats     sim.Stats
	Fault     *sim.Fault // nil if the kernel finished
}

// Run loads the image and runs the kernel. A fault is part of the result, not an error.
// Buffers have the same addresses whatever the image.
func (j *Job) Run(ctx context.Context, image Image) (*Result, error) {
	var device sim.Device
	result, addresses := &Result{}, make([]uint64, len(j.Args))
	for i, arg := range j.Args {
		if !arg.Buffer {
			continue
		}
		r := Region{Name: fmt.Sprintf("argument %d", i), Arg: i}
		var err error
		if r.Addr, err = device.Alloc(uint64(len(arg.Data)), r.Name); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Name, err)
		}
		r.Data, _ = device.Bytes(r.Addr, uint64(len(arg.Data))) // just allocated
		copy(r.Data, arg.Data)
		addresses[i], result.Buffers = r.Addr, append(result.Buffers, r)
	}
	module, err := device.Load(image.Name, image.Data, j.Load)
	if err != nil {
		return nil, err
	}
	for _, symbol := range module.Symbols {
		data, err := device.Bytes(symbol.Addr, symbol.Size)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", image.Name, symbol.Name, err)
		}
		if copy(data, j.Variables[symbol.Name]); !symbol.Constant {
			result.Variables = append(result.Variables, Region{Name: symbol.Name, Arg: -1, Addr: symbol.Addr, Data: data})
		}
	}
	if result.Kernel, err = module.Kernel(j.Kernel); err != nil {
		return nil, fmt.Errorf("%s: %w", image.Name, err)
	}
	launch := j.Launch
	if launch.Params == nil {
		if launch.Params, err = pack(result.Kernel, j.Args, addresses); err != nil {
			return nil, fmt.Errorf("%s: %w", image.Name, err)
		}
	}
	result.Params = launch.Params
	if result.Stats, err = device.Run(ctx, result.Kernel, launch); err != nil && !errors.As(err, &result.Fault) {
		return nil, err
	}
	return result, nil
}
