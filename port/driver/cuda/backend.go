package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/internal/native"
	"github.com/sworn/sworn/port/internal/params"
)

type backend struct {
	api *api
	ctx uintptr
}

func connect(a *api, device int32) (driver.Backend, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	b := &backend{api: a}
	if err := a.check("cuCtxCreate", a.ctxCreate(&b.ctx, 0, device)); err != nil {
		return nil, err
	}
	if err := a.check("cuCtxPopCurrent", a.ctxPop(new(uintptr))); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// call makes the context current around f. CUDA keeps the current context for
// each thread, and goroutines move between threads.
func (b *backend) call(name string, f func() result) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := b.api.check("cuCtxPushCurrent", b.api.ctxPush(b.ctx)); err != nil {
		return err
	}
	err := b.api.check(name, f())
	if popErr := b.api.check("cuCtxPopCurrent", b.api.ctxPop(new(uintptr))); err == nil {
		err = popErr
	}
	return err
}

func (b *backend) Load(image []byte) (module driver.Handle, err error) {
	terminated := append(image[:len(image):len(image)], 0) // PTX is a C string
	log := make([]byte, 8<<10)
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(&log[0])
	options := [...]int32{jitErrorLog, jitErrorLogSize}
	values := struct {
		log  *byte
		size uintptr
	}{&log[0], uintptr(len(log))}
	err = b.call("cuModuleLoadDataEx", func() result {
		return b.api.moduleLoad(&module, native.Data(terminated), uint32(len(options)), &options[0], unsafe.Pointer(&values))
	})
	if text := native.Text(log); err != nil && text != "" {
		err = fmt.Errorf("%w\n%s", err, text)
	}
	return module, err
}

func (b *backend) Unload(module driver.Handle) error {
	return b.call("cuModuleUnload", func() result { return b.api.moduleUnload(module) })
}

func (b *backend) Function(module driver.Handle, name string) (function driver.Handle, err error) {
	err = b.call("cuModuleGetFunction "+name, func() result { return b.api.function(&function, module, name) })
	return function, err
}

func (b *backend) Global(module driver.Handle, name string) (address driver.Ptr, size int, err error) {
	var bytes uintptr
	err = b.call("cuModuleGetGlobal "+name, func() result { return b.api.global(&address, &bytes, module, name) })
	return address, int(bytes), err
}

func (b *backend) Alloc(size int) (address driver.Ptr, err error) {
	// CUDA refuses 0 bytes, which the other back ends allow.
	err = b.call("cuMemAlloc", func() result { return b.api.alloc(&address, uintptr(max(size, 1))) })
	return address, err
}

func (b *backend) Free(address driver.Ptr) error {
	return b.call("cuMemFree", func() result { return b.api.free(address) })
}

func (b *backend) Write(dst driver.Ptr, src []byte) error {
	return b.call("cuMemcpyHtoD", func() result { return b.api.copyToDevice(dst, native.Data(src), uintptr(len(src))) })
}

func (b *backend) Read(dst []byte, src driver.Ptr) error {
	return b.call("cuMemcpyDtoH", func() result { return b.api.copyToHost(native.Data(dst), src, uintptr(len(dst))) })
}

func (b *backend) Copy(dst, src driver.Ptr, size int) error {
	return b.call("cuMemcpyDtoD", func() result { return b.api.copyInDevice(dst, src, uintptr(size)) })
}

// Launch passes kernelParams: one pointer for each argument, to its value.
func (b *backend) Launch(function driver.Handle, s driver.Shape, args []driver.Arg) error {
	values := params.Values(args)
	if err := b.checkArgs(function, values); err != nil {
		return err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	pointers := make([]unsafe.Pointer, len(values)+1)
	for i, value := range values {
		pointers[i] = native.Data(value)
		pins.Pin(pointers[i])
	}
	return b.call("cuLaunchKernel", func() result {
		return b.api.launch(function, uint32(s.Grid.X), uint32(s.Grid.Y), uint32(s.Grid.Z),
			uint32(s.Block.X), uint32(s.Block.Y), uint32(s.Block.Z), uint32(s.Shared), 0, &pointers[0], nil)
	})
}

// checkArgs compares the arguments with the kernel's parameters where the driver
// tells them, because cuLaunchKernel reads as many as the kernel has.
func (b *backend) checkArgs(function driver.Handle, values [][]byte) error {
	if b.api.paramInfo == nil {
		return nil
	}
	var sizes []int
	err := b.call("cuFuncGetParamInfo", func() result {
		for {
			var offset, size uintptr
			switch r := b.api.paramInfo(function, uintptr(len(sizes)), &offset, &size); driver.Code(r) {
			case 0:
				sizes = append(sizes, int(size))
			case driver.ErrInvalidValue: // past the last parameter
				return 0
			default:
				return r
			}
		}
	})
	if err != nil {
		return err
	}
	return params.Check(values, sizes)
}

func (b *backend) Wait() error {
	defer b.api.flushC.Streams()
	return b.call("cuCtxSynchronize", b.api.ctxSynchronize)
}

func (b *backend) Close() error { return b.api.check("cuCtxDestroy", b.api.ctxDestroy(b.ctx)) }
