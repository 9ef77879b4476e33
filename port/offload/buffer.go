package offload

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/sworn/sworn/port/driver"
)

// Buffer is a slice that follows the kernels that use it. It is copied only when
// an [Access] needs contents that are newer on the other side.
type Buffer[T any] struct {
	buffer
	data []T
}

// buffer is the part that does not depend on the element type. The queue's lock
// guards it.
type buffer struct {
	queue         *Queue
	host          []byte
	length, width int

	place   *place // where the device copy is, if there is one
	address driver.Ptr
	newest  side
}

// side says which copy holds the current contents.
type side int

const (
	onHost side = iota
	onDevice
	onBoth
)

// NewBuffer takes over data: until the buffer or its queue is closed, use data
// only through [Access.Host]. T must hold no pointers. Buffers of one queue may
// share memory, but a kernel that changes one cannot also take the other.
func NewBuffer[T any](q *Queue, data []T) *Buffer[T] {
	width := int(unsafe.Sizeof(*new(T)))
	host := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*width)
	return &Buffer[T]{buffer{queue: q, host: host, length: len(data), width: width}, data}
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.length }

// Close brings the slice up to date and frees the device's copy.
func (b *Buffer[T]) Close() error {
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	if err := b.settleAliases(); err != nil {
		return err
	}
	return b.evict()
}

// Access is a buffer with a promise of how a kernel, or the host, will use it.
// The zero Access is an empty slice.
type Access[T any] struct {
	buffer *Buffer[T]
	mode   mode
}

type mode int

const (
	reads mode = 1 << iota
	writes
)

// Read promises to change nothing, so nothing is copied back afterwards.
func (b *Buffer[T]) Read() Access[T] { return Access[T]{b, reads} }

// Write allows reading and changing any element.
func (b *Buffer[T]) Write() Access[T] { return Access[T]{b, reads | writes} }

// Discard promises to set every element before reading it, so the old contents
// are not copied first.
func (b *Buffer[T]) Discard() Access[T] { return Access[T]{b, writes} }

// Host returns the buffer's slice, for use as promised until the next launch
// that takes the buffer.
func (a Access[T]) Host() ([]T, error) {
	b := a.buffer
	if b == nil {
		return nil, nil
	}
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	if err := b.settleAliases(); err != nil {
		return nil, err
	}
	if a.mode&reads != 0 {
		if err := b.download(); err != nil {
			return nil, err
		}
	}
	if a.mode&writes != 0 {
		b.changed(onHost)
	}
	return b.data, nil
}

func (b *buffer) overlaps(other *buffer) bool {
	start := func(b *buffer) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b.host))) }
	return b != other && max(start(b), start(other)) < min(start(b)+uintptr(len(b.host)), start(other)+uintptr(len(other.host)))
}

// aliases visits the buffers on a device that share host memory with b.
func (b *buffer) aliases() iter.Seq[*buffer] {
	return func(yield func(*buffer) bool) {
		for _, other := range b.queue.resident {
			if b.overlaps(other) && !yield(other) {
				return
			}
		}
	}
}

// settleAliases brings home what kernels wrote to b's memory through other buffers.
func (b *buffer) settleAliases() error {
	for other := range b.aliases() {
		if err := other.download(); err != nil {
			return err
		}
	}
	return nil
}

// changed outdates every other copy of b's memory. It follows settleAliases.
func (b *buffer) changed(where side) {
	b.newest = where
	for other := range b.aliases() {
		other.newest = onHost
	}
}

func (b *buffer) download() error {
	if b.newest != onDevice {
		return nil
	}
	if err := b.place.ctx.Read(b.host, b.address); err != nil {
		return err
	}
	b.newest = onBoth
	b.queue.toHost += int64(len(b.host))
	return nil
}

func (b *buffer) evict() error {
	if b.place == nil {
		return nil
	}
	if err := b.download(); err != nil {
		return err
	}
	ctx := b.place.ctx
	b.place, b.newest = nil, onHost
	b.queue.resident = slices.DeleteFunc(b.queue.resident, func(other *buffer) bool { return other == b })
	return ctx.Free(b.address)
}

// moveTo makes the buffer ready for a kernel at p. An empty one has address 0.
func (b *buffer) moveTo(p *place, m mode) (err error) {
	if len(b.host) == 0 {
		return nil
	}
	if err := b.settleAliases(); err != nil {
		return err
	}
	if b.place != p {
		if err := b.evict(); err != nil {
			return err
		}
		if b.address, err = p.ctx.Alloc(len(b.host)); err != nil {
			return err
		}
		b.place, b.queue.resident = p, append(b.queue.resident, b)
	}
	if m&reads == 0 || b.newest != onHost {
		return nil
	}
	if err := p.ctx.Write(b.address, b.host); err != nil {
		return err
	}
	b.newest = onBoth
	b.queue.toDevice += int64(len(b.host))
	return nil
}
