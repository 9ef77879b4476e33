package engine

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Blocks run on several cores as a bet. Each worker notes the words of global
// memory that it reads and writes. If no worker wrote a word that another
// touched, every block saw what it would have seen in order. Otherwise, or
// after a fault, memory is put back and the blocks run in order after all.

const (
	minParallelSteps = 200_000
	// bytesPerStep bounds the memory to back up and track for each warp instruction to come.
	bytesPerStep    = 16
	chunksPerWorker = 8
)

// A bitmap has a bit for each word of a region.
type bitmap []uint64

func (b bitmap) mark(offset uint64) { b[offset>>8] |= 1 << (offset >> 2 & 63) }

type usage struct {
	reads, writes bitmap
}

// A footprint is what one worker has touched.
type footprint struct {
	regions map[*region]*usage
	last    *region
	usage   *usage // of last
	backups *backups
}

type backups struct {
	sync.Mutex
	data map[*region][]byte
}

func (f *footprint) of(r *region) *usage {
	if r != f.last {
		if f.last, f.usage = r, f.regions[r]; f.usage == nil {
			f.usage = &usage{reads: make(bitmap, len(r.data)>>8+1)}
			f.regions[r] = f.usage
		}
	}
	return f.usage
}

func (f *footprint) touch(r *region, offset, size uint64, write bool) {
	u := f.of(r)
	marks := u.reads
	if write {
		if u.writes == nil {
			u.writes = make(bitmap, len(u.reads))
			f.backups.save(r)
		}
		marks = u.writes
	}
	for at := offset; at < offset+size; at += 4 {
		marks.mark(at)
	}
}

func (b *backups) save(r *region) {
	b.Lock()
	defer b.Unlock()
	if b.data[r] == nil {
		b.data[r] = bytes.Clone(r.data)
	}
}

func (b *Block) workers() uint64 {
	workers := b.Launch.Workers
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return min(uint64(workers), b.Launch.Grid.Count()-1)
}

// worthSpreading judges from the first block whether the rest repay the bookkeeping.
func (b *Block) worthSpreading() bool {
	if b.Kernel.Ordered || b.Launch.Trace != nil || b.Launch.OnStore != nil || b.Launch.OnInstruction != nil || b.workers() < 2 {
		return false
	}
	steps := float64(b.stats.WarpInstructions) * float64(b.Launch.Grid.Count()-1)
	return steps >= minParallelSteps && steps*bytesPerStep >= float64(b.memory.used)
}

// spread runs all blocks but the first. If it reports false, it has changed nothing.
func (b *Block) spread(ctx context.Context) (stats Stats, ok bool) {
	saved := &backups{data: map[*region][]byte{}}
	total := b.Launch.Grid.Count()
	chunk := max(1, total/(b.workers()*chunksPerWorker))
	var taken atomic.Uint64
	group, ctx := errgroup.WithContext(ctx)
	workers := make([]*Block, b.workers())
	for i := range workers {
		worker := newBlock(b.memory, b.Kernel, b.Launch)
		worker.footprint = &footprint{regions: map[*region]*usage{}, backups: saved}
		workers[i] = worker
		group.Go(func() error {
			for {
				end := taken.Add(chunk)
				if end-chunk >= total {
					return nil
				}
				for index := max(end-chunk, 1); index < min(end, total); index++ {
					if err := worker.run(ctx, index); err != nil {
						return err
					}
				}
			}
		})
	}
	if group.Wait() != nil || interfered(workers, saved) {
		for r, data := range saved.data {
			copy(r.data, data)
		}
		return Stats{}, false
	}
	for _, worker := range workers {
		stats.add(worker.stats)
	}
	return stats, true
}

// interfered reports whether one worker wrote a word that another touched.
func interfered(workers []*Block, written *backups) bool {
	for r := range written.data {
		touched, dirty := make(bitmap, len(r.data)>>8+1), make(bitmap, len(r.data)>>8+1)
		for _, worker := range workers {
			u := worker.footprint.regions[r]
			if u == nil {
				continue
			}
			for i, reads := range u.reads {
				var writes uint64
				if u.writes != nil {
					writes = u.writes[i]
				}
				if writes&touched[i] != 0 || reads&dirty[i] != 0 {
					return true
				}
				touched[i] |= reads | writes
				dirty[i] |= writes
			}
		}
	}
	return false
}
