package driver_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/internal/drivertest"
)

// script is a back end that notes its calls. A kernel whose argument is "!" fails.
type script struct {
	driver.Backend
	calls []string
	fault error
	gate  chan struct{} // if set, a launch waits for it
}

func (s *script) note(format string, args ...any) error {
	s.calls = append(s.calls, fmt.Sprintf(format, args...))
	return nil
}

func (s *script) Load([]byte) (driver.Handle, error)                    { return 1, nil }
func (s *script) Function(driver.Handle, string) (driver.Handle, error) { return 2, nil }
func (s *script) Unload(driver.Handle) error                            { return s.note("unload") }
func (s *script) Write(_ driver.Ptr, src []byte) error                  { return s.note("write %s", src) }
func (s *script) Read([]byte, driver.Ptr) error                         { return s.note("read") }
func (s *script) Free(driver.Ptr) error                                 { return s.note("free") }
func (s *script) Close() error                                          { return s.note("close") }

func (s *script) Launch(_ driver.Handle, shape driver.Shape, args []driver.Arg) error {
	if s.gate != nil {
		<-s.gate
	}
	if string(args[0].(driver.Bytes)) == "!" {
		s.fault = driver.ErrLaunchFailed
	}
	return s.note("launch %s %v", args[0], shape.Block)
}

func (s *script) Wait() (err error) {
	err, s.fault = s.fault, s.note("wait")
	return err
}

func (s *script) expect(t *testing.T, calls ...string) {
	t.Helper()
	if !slices.Equal(s.calls, calls) {
		t.Errorf("calls\n got %q\nwant %q", s.calls, calls)
	}
	s.calls = nil
}

func open(t *testing.T) (*script, *driver.Context, *driver.Module, *driver.Function) {
	t.Helper()
	s := &script{}
	ctx, err := driver.Device{Connect: func() (driver.Backend, error) { return s, nil }}.Open()
	drivertest.OK(t, err)
	module, err := ctx.Load(nil)
	drivertest.OK(t, err)
	kernel, err := module.Function("k")
	drivertest.OK(t, err)
	return s, ctx, module, kernel
}

var one = driver.Shape{}

func TestCopiesWaitForKernels(t *testing.T) {
	s, ctx, _, kernel := open(t)
	drivertest.OK(t, errors.Join(
		kernel.Launch(driver.Shape{Block: driver.Dim{Y: 3}}, driver.Bytes("a")), kernel.Launch(one, driver.Bytes("b")),
		ctx.Read(make([]byte, 1), 8), ctx.Close(),
	))
	s.expect(t, "launch a {1 3 1}", "launch b {1 1 1}", "wait", "read", "close")
}

func TestFailureIsKeptAndReturnedOnce(t *testing.T) {
	s, ctx, _, kernel := open(t)
	drivertest.OK(t, errors.Join(kernel.Launch(one, driver.Bytes("!")), ctx.Free(8)))
	drivertest.Fails(t, ctx.Read(make([]byte, 1), 8), driver.ErrLaunchFailed, "")
	drivertest.OK(t, errors.Join(ctx.Synchronize(), kernel.Launch(one, driver.Bytes("!"))))
	drivertest.Fails(t, ctx.Close(), driver.ErrLaunchFailed, "")
	s.expect(t, "launch ! {1 1 1}", "wait", "free", "launch ! {1 1 1}", "wait", "close")
}

func TestMistakesNeverReachTheBackEnd(t *testing.T) {
	s, ctx, module, kernel := open(t)
	drivertest.Fails(t, kernel.Launch(driver.Shape{Grid: driver.Dim{Z: -1}}), driver.ErrInvalidValue, "dimension of -1")
	drivertest.Fails(t, kernel.Launch(driver.Shape{Shared: -4}), driver.ErrInvalidValue, "shared")
	drivertest.Fails(t, kernel.Launch(one, nil), driver.ErrInvalidValue, "argument 0 is nil")
	drivertest.Fails(t, ctx.Write(0, []byte{1}), driver.ErrInvalidValue, "address 0")
	drivertest.Fails(t, ctx.Copy(8, 16, -1), driver.ErrInvalidValue, "-1 bytes")
	_, err := ctx.Alloc(-1)
	drivertest.Fails(t, err, driver.ErrInvalidValue, "-1 bytes")
	_, err = ctx.LoadFile(filepath.Join(t.TempDir(), "absent.cubin"))
	drivertest.Fails(t, err, driver.ErrFileNotFound, "absent.cubin")
	_, err = driver.Device{}.Open()
	drivertest.Fails(t, err, driver.ErrInvalidDevice, "")

	drivertest.OK(t, module.Unload())
	drivertest.Fails(t, module.Unload(), driver.ErrInvalidHandle, "unloaded")
	drivertest.Fails(t, kernel.Launch(one), driver.ErrInvalidHandle, "unloaded")
	s.expect(t, "unload")
}

func TestStreamsAndEvents(t *testing.T) {
	s, ctx, _, kernel := open(t)
	s.gate = make(chan struct{})
	first, second := ctx.NewStream(), ctx.NewStream()
	start, arg := first.Record(), driver.Bytes("a")
	first.Launch(kernel, one, arg)
	arg[0] = 'z' // the stream has its own copy
	launched := first.Record()
	second.After(launched)
	second.Write(8, []byte("later"))
	select {
	case <-launched.Done():
		t.Error("the event came before its kernel")
	default:
	}
	close(s.gate)
	drivertest.OK(t, ctx.Synchronize())
	s.expect(t, "launch a {1 1 1}", "wait", "write later")
	if launched.Since(start) < 0 {
		t.Error("the events are out of order")
	}
}

func TestFailedStreamSkipsItsWork(t *testing.T) {
	s, ctx, _, kernel := open(t)
	stream := ctx.NewStream()
	stream.Launch(kernel, one, driver.Bytes("!"))
	stream.Write(8, []byte("skipped"))
	drivertest.Fails(t, stream.Record().Wait(), driver.ErrLaunchFailed, "")
	drivertest.Fails(t, stream.Synchronize(), driver.ErrLaunchFailed, "")
	stream.Write(8, []byte("done"))
	drivertest.OK(t, stream.Synchronize())
	s.expect(t, "launch ! {1 1 1}", "wait", "write done")

	_, _, _, foreign := open(t)
	stream.Launch(foreign, one)
	drivertest.Fails(t, ctx.Close(), driver.ErrInvalidContext, "another context")
}

func TestGoroutinesTakeTurns(t *testing.T) {
	s, ctx, _, _ := open(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			stream := ctx.NewStream()
			for range 50 {
				stream.Write(8, []byte("x"))
			}
		})
	}
	group.Wait()
	drivertest.OK(t, ctx.Synchronize())
	s.expect(t, slices.Repeat([]string{"write x"}, 400)...)
}
