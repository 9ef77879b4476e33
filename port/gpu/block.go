package gpu

import (
	"runtime"
	"sync"
)

// A block is the threads that share memory and barriers.
type block struct {
	launch *launch
	index  Dim3

	mu    sync.Mutex
	all   group
	warps []group
	stuck int // threads that wait in some group

	// Not under mu, whose order would hide races from the race detector.
	sharedMu sync.Mutex
	shared   map[string]any // a *T for each call path of Shared[T]
}

// A group is a set of threads that wait for each other: a block or a warp.
type group struct {
	live, waiting int
	next          *meeting
}

// A meeting is one barrier, shuffle or vote. It is read only after done is closed.
type meeting struct {
	done    chan struct{}
	present uint32
	values  [WarpSize]uint64
}

func newBlock(l *launch, index Dim3) *block {
	b := &block{launch: l, index: index, all: group{live: l.threads}, shared: map[string]any{}}
	for left := l.threads; left > 0; left -= WarpSize {
		b.warps = append(b.warps, group{live: min(left, WarpSize)})
	}
	return b
}

// meet contributes a value and waits for the rest of the group. After a failure
// it ends the calling thread instead.
func (b *block) meet(g *group, lane int, value uint64) *meeting {
	b.mu.Lock()
	if g.next == nil {
		g.next = &meeting{done: make(chan struct{})}
	}
	m := g.next
	m.present |= 1 << lane
	m.values[lane] = value
	g.waiting++
	b.stuck++
	b.settle(g)
	b.mu.Unlock()

	select {
	case <-m.done:
	case <-b.launch.failed:
	}
	if b.launch.stopped() {
		runtime.Goexit()
	}
	return m
}

// leave counts a thread that has ended as arrived, now and in future.
func (b *block) leave(rank int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	warp := &b.warps[rank/WarpSize]
	warp.live--
	b.all.live--
	b.settle(warp, &b.all)
}

// settle releases the groups that are complete, and notices when none ever will be.
func (b *block) settle(groups ...*group) {
	for _, g := range groups {
		if g.waiting > 0 && g.waiting == g.live {
			close(g.next.done)
			b.stuck -= g.waiting
			g.next, g.waiting = nil, 0
		}
	}
	if b.stuck > 0 && b.stuck == b.all.live {
		b.launch.fail(errDiverged)
	}
}
