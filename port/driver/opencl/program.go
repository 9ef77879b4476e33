package opencl

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/internal/native"
	"github.com/sworn/sworn/port/internal/params"
)

var spirvMagic = []byte{0x03, 0x02, 0x23, 0x07}

func (b *backend) Load(image []byte) (driver.Handle, error) {
	program, err := b.createProgram(image)
	if err != nil {
		return 0, err
	}
	if s := b.api.buildProgram(program, 1, &b.device, b.options, 0, 0); s != 0 {
		log := text(func(size uintptr, value unsafe.Pointer, needed *uintptr) status {
			return b.api.buildInfo(program, b.device, programBuildLog, size, value, needed)
		})
		return 0, errors.Join(fmt.Errorf("%w\n%s", s.check("clBuildProgram"), log), b.api.releaseProgram(program).check("clReleaseProgram"))
	}
	b.programs[program] = map[string]object{}
	return driver.Handle(program), nil
}

func (b *backend) createProgram(image []byte) (program object, err error) {
	var s status
	data, size := native.Data(image), uintptr(len(image))
	switch {
	case bytes.HasPrefix(image, spirvMagic):
		program = b.api.programFromIL(b.ctx, data, size, &s)
	case size == 0 || bytes.IndexByte(image, 0) >= 0:
		return 0, fmt.Errorf("%w: neither SPIR-V nor OpenCL C", driver.ErrInvalidImage)
	default:
		var pins runtime.Pinner
		defer pins.Unpin()
		pins.Pin(data)
		program = b.api.programFromC(b.ctx, 1, &data, &size, &s)
	}
	if s != 0 {
		return 0, fmt.Errorf("%w: the runtime refuses it with OpenCL error %d", driver.ErrInvalidImage, s)
	}
	return program, nil
}

func (b *backend) Unload(module driver.Handle) error {
	program := object(module)
	var errs []error
	for _, kernel := range b.programs[program] {
		errs = append(errs, b.api.releaseKernel(kernel).check("clReleaseKernel"))
		delete(b.params, kernel)
	}
	delete(b.programs, program)
	return errors.Join(append(errs, b.api.releaseProgram(program).check("clReleaseProgram"))...)
}

// paramKind keeps a number from being taken for a buffer's handle, which the
// runtime would dereference.
type paramKind int

const (
	paramUnknown paramKind = iota
	paramValue
	paramPointer
)

func (b *backend) Function(module driver.Handle, name string) (driver.Handle, error) {
	kernels := b.programs[object(module)]
	if kernel, ok := kernels[name]; ok {
		return driver.Handle(kernel), nil
	}
	var s status
	kernel := b.api.createKernel(object(module), name, &s)
	if s != 0 {
		return 0, s.check("clCreateKernel " + name)
	}
	var count, qualifier uint32
	if s := b.api.kernelInfo(kernel, kernelNumArgs, 4, &count, nil); s != 0 {
		return 0, errors.Join(s.check("clGetKernelInfo"), b.api.releaseKernel(kernel).check("clReleaseKernel"))
	}
	kinds := make([]paramKind, count)
	for i := range count {
		switch {
		case b.api.argInfo(kernel, i, kernelArgAddress, 4, &qualifier, nil) != 0:
			kinds[i] = paramUnknown
		case qualifier == argAddressPrivate:
			kinds[i] = paramValue
		default:
			kinds[i] = paramPointer
		}
	}
	kernels[name], b.params[kernel] = kernel, kinds
	return driver.Handle(kernel), nil
}

func (b *backend) Global(_ driver.Handle, name string) (driver.Ptr, int, error) {
	return 0, 0, fmt.Errorf("%w: %s: OpenCL gives the host no access to a program's variables", driver.ErrNotFound, name)
}

func (b *backend) Launch(function driver.Handle, s driver.Shape, args []driver.Arg) error {
	kernel := object(function)
	if s.Shared != 0 {
		return fmt.Errorf("%w: an OpenCL kernel declares all its shared memory", driver.ErrInvalidValue)
	}
	if err := params.Count(len(args), len(b.params[kernel])); err != nil {
		return err
	}
	for i, arg := range args {
		if err := b.setArg(kernel, i, arg); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	local := [3]uintptr{uintptr(s.Block.X), uintptr(s.Block.Y), uintptr(s.Block.Z)}
	global := [3]uintptr{local[0] * uintptr(s.Grid.X), local[1] * uintptr(s.Grid.Y), local[2] * uintptr(s.Grid.Z)}
	if s := b.api.enqueueKernel(b.queue, kernel, 3, 0, &global, &local, 0, 0, 0); s != 0 {
		return s.check("clEnqueueNDRangeKernel")
	}
	return b.api.flush(b.queue).check("clFlush")
}

func (b *backend) setArg(kernel object, index int, arg driver.Arg) error {
	value, _ := arg.(driver.Bytes)
	address, isPointer := arg.(driver.Ptr)
	switch kind := b.params[kernel][index]; {
	case isPointer && kind == paramValue:
		return fmt.Errorf("%w: an address for a parameter that is a value", driver.ErrInvalidValue)
	case !isPointer && kind == paramPointer:
		return fmt.Errorf("%w: a value for a parameter that is a pointer", driver.ErrInvalidValue)
	case isPointer && address == 0:
		value = driver.Value(object(0))
	case isPointer:
		buffer, offset, err := b.buffers.Find(address, 0)
		if err != nil {
			return err
		}
		if offset != 0 {
			return fmt.Errorf("%w: OpenCL takes only the start of an allocation", driver.ErrInvalidValue)
		}
		value = driver.Value(buffer)
	}
	return b.api.setArg(kernel, uint32(index), uintptr(len(value)), native.Data(value)).check("clSetKernelArg")
}
