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
	q.binding = k.Go
	p, image, function, err := q.choose(k, compiled)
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

// choose returns the first place that accepts the kernel's code. A device may
// refuse an image that is right, such as one with float64 on a small GPU.
func (q *Queue) choose(k *Kernel, compiled *bundle.Kernel) (p *place, image *bundle.Image, f *driver.Function, err error) {
	for _, p = range q.places {
		if image = p.image(k.Program.decoded, k.Name); image == nil {
			err = notCompiled(compiled, p.ctx.Device())
		} else if f, err = p.function(k, image, compiled.Entry); !errors.Is(err, driver.ErrInvalidImage) {
			break
		}
	}
	return p, image, f, err
}

func notCompiled(k *bundle.Kernel, device driver.Device) error {
	why := "add its target to gokern's --targets"
	if device.Kind == "opencl" && k.NotPortable != "" {
		why = k.NotPortable
	}
	return fmt.Errorf("%w: not compiled for %v: %s", driver.ErrInvalidImage, device, why)
}
