package offload

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/cuda"
	"github.com/sworn/sworn/port/driver/opencl"
	"github.com/sworn/sworn/port/driver/plain"
	"github.com/sworn/sworn/port/driver/simulator"
)

// Queue runs kernels one after another. Several goroutines may use it.
type Queue struct {
	mu       sync.Mutex
	places   []*place // in order of preference; nil once closed
	latest   driver.Device
	resident []*buffer // those that hold device memory
	stdout   redirect
	binding  plain.Kernel // the Go function that the plain device is being asked for
	toDevice int64
	toHost   int64
}

// redirect lets each launch choose where a device's Printf goes.
type redirect struct{ io.Writer }

// NewQueue opens the device that selector names: "cuda", "opencl", "simulator"
// or "plain", with ":N" for one after the first of its kind. An empty selector
// stands for the variable SWORN_DEVICE.
//
// If that is empty too, each kernel runs on the first of a CUDA device, an
// OpenCL device and plain Go that has code for it and accepts that code.
func NewQueue(selector string) (*Queue, error) {
	q := &Queue{}
	if selector = cmp.Or(selector, os.Getenv("SWORN_DEVICE")); selector != "" {
		if err := q.add(selector); err != nil {
			return nil, err
		}
	} else {
		for _, kind := range []string{"cuda", "opencl", "plain"} {
			_ = q.add(kind) // most machines lack some, and plain Go cannot fail
		}
	}
	q.latest = q.places[0].ctx.Device()
	return q, nil
}

func (q *Queue) add(selector string) error {
	kind, number, numbered := strings.Cut(selector, ":")
	devices, err := q.devices(kind)
	if err != nil {
		return err
	}
	index := 0
	if numbered {
		if index, err = strconv.Atoi(number); err != nil || index < 0 || index >= len(devices) {
			return fmt.Errorf("%w %q: the last is %s:%d", driver.ErrInvalidDevice, selector, kind, len(devices)-1)
		}
	}
	ctx, err := devices[index].Open()
	if err == nil {
		q.places = append(q.places, newPlace(ctx))
	}
	return err
}

func (q *Queue) devices(kind string) ([]driver.Device, error) {
	switch kind {
	case "cuda":
		return cuda.Devices()
	case "opencl":
		return opencl.Devices()
	case "simulator":
		return []driver.Device{simulator.Device(simulator.Options{Stdout: &q.stdout})}, nil
	case "plain":
		return []driver.Device{plain.Device(plain.Options{
			Stdout: &q.stdout, Kernels: func(string) plain.Kernel { return q.binding },
		})}, nil
	}
	return nil, fmt.Errorf("%w %q: choose cuda, opencl, simulator or plain", driver.ErrInvalidDevice, kind)
}

// Device returns where the latest kernel ran; before the first, the preferred device.
func (q *Queue) Device() driver.Device {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.latest
}

// Copied returns how many bytes of buffers have moved in each direction.
func (q *Queue) Copied() (toDevice, toHost int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.toDevice, q.toHost
}

// Close closes the queue's buffers, which brings their slices up to date, and
// releases its devices.
func (q *Queue) Close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	var errs []error
	for _, b := range q.resident {
		if err := b.download(); err != nil {
			errs = append(errs, err) // the buffer stays, so that Host also says that it is lost
		} else {
			b.place, b.newest = nil, onHost // its device memory goes with the context
		}
	}
	for _, p := range q.places {
		errs = append(errs, p.ctx.Close())
	}
	q.places, q.resident = nil, nil
	return errors.Join(errs...)
}
