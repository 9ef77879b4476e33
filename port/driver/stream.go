package driver

import (
	"bytes"
	"slices"
	"sync"
	"time"
)

// Stream does copies and launches in order while its caller goes on. After a
// failure it skips its work until Synchronize has returned that failure. The
// streams of one context take turns on the device.
type Stream struct {
	ctx *Context

	mu   sync.Mutex
	last <-chan struct{} // closed when all work so far is done
	err  error
}

// Event is a point in a stream's work.
type Event struct {
	done <-chan struct{}
	at   time.Time
	err  error
}

// NewStream makes an empty stream.
func (c *Context) NewStream() *Stream {
	done := make(chan struct{})
	close(done)
	return &Stream{ctx: c, last: done}
}

// then runs step after the work so far, passing it the stream's failure.
func (s *Stream) then(step func(failed *error)) <-chan struct{} {
	done := make(chan struct{})
	s.mu.Lock()
	before := s.last
	s.last = done
	s.mu.Unlock()
	go func() {
		<-before
		step(&s.err) // the chain of channels orders all uses of s.err
		close(done)
	}()
	return done
}

func (s *Stream) enqueue(work func() error) {
	s.then(func(failed *error) {
		if *failed == nil {
			*failed = work()
		}
	})
	s.ctx.watch(s, true)
}

// watch adds or removes a stream that Context.Synchronize must wait for.
func (c *Context) watch(s *Stream, busy bool) {
	c.streamsMu.Lock()
	defer c.streamsMu.Unlock()
	if busy {
		c.streams[s] = true
	} else {
		delete(c.streams, s)
	}
}

// Write is [Context.Write] in the stream. Leave src unchanged until it is done.
func (s *Stream) Write(dst Ptr, src []byte) {
	s.enqueue(func() error { return s.ctx.Write(dst, src) })
}

// Read is [Context.Read] in the stream. Leave dst alone until it is done.
func (s *Stream) Read(dst []byte, src Ptr) {
	s.enqueue(func() error { return s.ctx.Read(dst, src) })
}

// Launch runs a kernel to its end in the stream.
func (s *Stream) Launch(f *Function, shape Shape, args ...Arg) {
	args = slices.Clone(args)
	for i, arg := range args {
		if value, ok := arg.(Bytes); ok {
			args[i] = Bytes(bytes.Clone(value))
		}
	}
	s.enqueue(func() error {
		if f.module.ctx != s.ctx {
			return ErrInvalidContext.errorf("%s belongs to another context", f.name)
		}
		return s.ctx.settled(func(b Backend) error {
			if err := f.start(shape, args)(b); err != nil {
				return err
			}
			s.ctx.drain()
			return s.ctx.takeFault()
		})
	})
}

// After holds back the stream's later work until e, and shares its failure.
func (s *Stream) After(e *Event) { s.enqueue(e.Wait) }

// Record returns an event that happens when the work so far is done.
func (s *Stream) Record() *Event {
	e := &Event{}
	e.done = s.then(func(failed *error) { e.at, e.err = time.Now(), *failed })
	return e
}

// Synchronize waits for the work so far and returns its first failure, once.
func (s *Stream) Synchronize() (err error) {
	done := s.then(func(failed *error) { err, *failed = *failed, nil })
	<-done
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == done {
		s.ctx.watch(s, false)
	}
	return err
}

// Done returns a channel that is closed when the event has happened.
func (e *Event) Done() <-chan struct{} { return e.done }

// Wait waits for the event and returns the failure, if any, of the work before it.
func (e *Event) Wait() error {
	<-e.done
	return e.err
}

// Since waits for both events and returns the time between them on the host's clock.
func (e *Event) Since(start *Event) time.Duration {
	<-start.done
	<-e.done
	return e.at.Sub(start.at)
}
