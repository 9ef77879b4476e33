package cuda_test

import (
	"encoding/hex"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/cuda"
	"github.com/sworn/sworn/port/driver/internal/drivertest"
	"github.com/sworn/sworn/port/internal/testenv"
)

const ptx = ".version 7.0\n"

// useStandIn points the back end at a fresh build of the stand-in, and returns
// a function that reads its log of calls.
func useStandIn(t *testing.T, defines ...string) (calls func() string) {
	t.Helper()
	dir := t.TempDir()
	library, log := filepath.Join(dir, "libcuda.so"), filepath.Join(dir, "log")
	args := append(defines, "-shared", "-fPIC", "-Wall", "-Werror", "-DLOG=\""+log+"\"", "-o", library, "testdata/standin.c")
	if out, err := exec.Command(testenv.Tool(t, "gcc", "cc"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("SWORN_CUDA_LIBRARY", library)
	return func() string {
		text, err := os.ReadFile(log)
		drivertest.OK(t, err)
		return string(text)
	}
}

func open(t *testing.T) *driver.Context {
	t.Helper()
	devices, err := cuda.Devices()
	drivertest.OK(t, err)
	if d := devices[0]; len(devices) != 1 || d.String() != "cuda (Stand-in)" || d.Arch != 86 || d.MaxThreads != 1024 {
		t.Fatalf("devices: %+v", devices)
	}
	ctx, err := devices[0].Open()
	drivertest.OK(t, err)
	return ctx
}

func TestCallsAndPacking(t *testing.T) {
	for _, version := range []string{"-DCUDA_12_4", "-DBEFORE_CUDA_12_4"} {
		t.Run(version[2:], func(t *testing.T) {
			calls := useStandIn(t, version)
			ctx := open(t)
			// The image is followed by more text, which the driver must not see.
			module, err := ctx.Load([]byte(ptx + "junk")[:len(ptx)])
			drivertest.OK(t, err)
			pack, err := module.Function("pack")
			drivertest.OK(t, err)
			out, err := ctx.Alloc(40)
			drivertest.OK(t, err)
			state := struct {
				A uint16
				B [2]int32
			}{0x1122, [2]int32{-1, 3}}
			shape := driver.Shape{Grid: driver.Dim{X: 70000, Y: 2, Z: 3}, Block: driver.Dim{X: 4, Y: 5, Z: 6}, Shared: 128}
			drivertest.OK(t, pack.Launch(shape, driver.Value(uint8(0xab)), out, driver.Value(state), driver.Value(1.0)))
			packed := make([]byte, 40)
			drivertest.OK(t, ctx.Read(packed, out))
			clear(packed[18:20]) // the struct's padding
			want := "ab00000000000000" + "00100000127f0000" + "22110000ffffffff0300000000000000" + "000000000000f03f"
			if got := hex.EncodeToString(packed); got != want {
				t.Errorf("parameters\n got %s\nwant %s", got, want)
			}
			drivertest.OK(t, errors.Join(ctx.Free(out), module.Unload(), ctx.Close()))
			want = `cuInit(0)
cuCtxCreate(0)
cuModuleLoadDataEx(13 characters)
cuModuleGetFunction(pack)
cuMemAlloc(40)
cuLaunchKernel(pack, grid 70000,2,3, block 4,5,6, shared 128)
cuCtxSynchronize
cuMemcpyDtoH(40)
cuMemFree
cuModuleUnload
cuCtxDestroy
`
			if got := calls(); got != want {
				t.Errorf("calls:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestMemory(t *testing.T) {
	useStandIn(t)
	drivertest.Memory(t, open(t))
}

func TestContextFollowsGoroutinesAcrossThreads(t *testing.T) {
	useStandIn(t)
	ctx := open(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 20 {
				address, err := ctx.Alloc(8)
				if err := errors.Join(err, ctx.Free(address)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	drivertest.OK(t, ctx.Close())
}

func TestErrors(t *testing.T) {
	calls := useStandIn(t)
	ctx := open(t)
	_, err := ctx.Load([]byte("not PTX"))
	drivertest.Fails(t, err, driver.Code(218), "CUDA_ERROR_INVALID_PTX")
	drivertest.Fails(t, err, driver.ErrInvalidImage, "\nline 1: no .version")
	module, err := ctx.Load([]byte(ptx))
	drivertest.OK(t, err)
	_, err = module.Function("absent")
	drivertest.Fails(t, err, driver.ErrNotFound, "absent")
	if _, size, err := module.Global("table"); err != nil || size != 16 {
		t.Errorf("table: %d bytes, %v", size, err)
	}

	pack, err := module.Function("pack")
	drivertest.OK(t, err)
	drivertest.Fails(t, pack.Launch(driver.Shape{}), driver.ErrInvalidValue, "0 arguments for 4 parameters")
	word := driver.Value(int32(0))
	drivertest.Fails(t, pack.Launch(driver.Shape{}, word, word, word, word), driver.ErrInvalidValue, "argument 0 has 4 bytes")
	if strings.Contains(calls(), "cuLaunchKernel") {
		t.Error("wrong arguments reached the driver")
	}

	crash, err := module.Function("crash")
	drivertest.OK(t, err)
	drivertest.OK(t, crash.Launch(driver.Shape{}))
	drivertest.Fails(t, ctx.Synchronize(), driver.ErrLaunchFailed, "CUDA_ERROR_ILLEGAL_ADDRESS")
	drivertest.OK(t, ctx.Close())
}

func launch(t *testing.T, ctx *driver.Context, name string) {
	t.Helper()
	module, err := ctx.Load([]byte(ptx))
	drivertest.OK(t, err)
	kernel, err := module.Function(name)
	drivertest.OK(t, err)
	drivertest.OK(t, kernel.Launch(driver.Shape{}))
}

func TestAssertionLosesOnlyItsContext(t *testing.T) {
	useStandIn(t)
	ctx := open(t)
	launch(t, ctx, "assertion")
	drivertest.Fails(t, ctx.Synchronize(), driver.ErrAssert, "CUDA_ERROR_ASSERT")
	_, err := ctx.Alloc(4)
	drivertest.Fails(t, err, driver.ErrAssert, "the context is lost")
	drivertest.OK(t, ctx.Close())
	drivertest.Memory(t, open(t))
}

func TestPrintedTextIsFlushed(t *testing.T) {
	calls := useStandIn(t)
	ctx := open(t)
	launch(t, ctx, "greet")
	drivertest.OK(t, ctx.Synchronize())
	if !strings.HasSuffix(calls(), "hello\n") {
		t.Errorf("the text is still in C's buffer:\n%s", calls())
	}
	drivertest.OK(t, ctx.Close())
}

func TestNoDevice(t *testing.T) {
	useStandIn(t, "-DNO_GPU")
	_, err := cuda.Devices()
	drivertest.Fails(t, err, driver.ErrNoDevice, "CUDA_ERROR_NO_DEVICE")
	t.Setenv("SWORN_CUDA_LIBRARY", filepath.Join(t.TempDir(), "absent.so"))
	_, err = cuda.Devices()
	drivertest.Fails(t, err, driver.ErrNoDevice, "absent.so")
}
