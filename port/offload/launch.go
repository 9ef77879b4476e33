package offload

import (
	"errors"
	"fmt"
	"os"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/gpu"
	"github.com/sworn/sworn/port/internal/bundle"
)

// Single is the shape of a single task: one thread. For a thread to each element
// of a range, use [gpu.For].
func Single() gpu.Config { return gpu.Config{Block: gpu.Dim3{X: 1}} }

// Launch runs a kernel to its end, with one argument for each of k.Params. A
// panic in the kernel is an error that wraps [driver.ErrAssert].
func (q *Queue) Launch(k *Kernel, config gpu.Config, args ...Arg) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.launch(k, config, args); err != nil {
		return fmt.Errorf("kernel %s: %w", k.Name, err)
	}
	return nil
}

func (q *Queue) launch(k *Kernel, config gpu.Config, args []Arg) error {
	if q.places == nil {
		return errors.New("the queue is closed")
	}
	compiled, err := k.compiled()
	if err != nil {
		return err
	}
	operands, err := q.operands(k.Params, args)
	if err != nil {
		return err
	}
	p, image, err := q.choose(k.Program.decoded, compiled)
	if err != nil {
		return err
	}
	q.binding = k.Go
	function, err := p.function(k, image, compiled.Entry)
	if err != nil {
		return err
	}
	packed, err := p.pack(image, k.Params, operands)
	if err != nil {
		return err
	}
	if config.Block == (gpu.Dim3{}) {
		config.Block.X = gpu.DefaultBlock
	}
	if q.stdout.Writer = config.Stdout; config.Stdout == nil {
		q.stdout.Writer = os.Stdout
	}
	if err := function.Launch(driver.Shape{Grid: driver.Dim(config.Grid), Block: driver.Dim(config.Block)}, packed...); err != nil {
		return err
	}
	// Not before now: a refused launch must leave a discarded buffer's contents alone.
	for _, o := range operands {
		if o.mode&writes != 0 && o.buffer.place != nil {
			o.buffer.changed(onDevice)
		}
	}
	q.latest = p.ctx.Device()
	return p.finish(image)
}

func (q *Queue) choose(b *bundle.Bundle, k *bundle.Kernel) (*place, *bundle.Image, error) {
	for _, p := range q.places {
		if image := p.image(b, k.Name); image != nil {
			return p, image, nil
		}
	}
	device, why := q.places[0].ctx.Device(), "add its target to gokern's --targets"
	if device.Kind == "opencl" && k.NotPortable != "" {
		why = k.NotPortable
	}
	return nil, nil, fmt.Errorf("%w: not compiled for %v: %s", driver.ErrInvalidImage, device, why)
}
