package verify

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sworn/sworn/port/internal/sim"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

// settled returns the cells whose difference is not owed to the order in which threads run.
func (t *trial) settled(ctx context.Context, cells []cell) ([]cell, error) {
	madeUp := t.sourceJob.Places != nil // such inputs need not be defended
	if madeUp {
		if err := t.checkStoresApart(ctx); err != nil {
			return nil, err
		}
	}
	interleave := func(l *sim.Launch) {
		l.Interleave, l.Steps = true, max(cmp.Or(l.Steps, sim.DefaultSteps), 2*engine.WarpSize*t.want.Stats.LongestBlock)
	}
	want, err := t.run(ctx, t.source, interleave)
	if err != nil || want.Fault == nil && sameMemory(want, t.want) {
		return cells, err
	}
	got, err := t.run(ctx, t.machine, interleave)
	if err != nil {
		return nil, err
	}
	first := cells[0]
	cells = slices.DeleteFunc(cells, func(c cell) bool {
		return !bytes.Equal(c.in(want), c.in(t.want)) || !bytes.Equal(c.in(got), c.in(t.got))
	})
	if len(cells) == 0 || madeUp {
		return nil, fmt.Errorf("%w, as at %s", ErrRace, t.place(first))
	}
	return cells, nil
}

// checkStoresApart fails if two threads of the PTX store different values to one place with no barrier between. Another
// schedule need not show that, but machine code that has moved a load does.
func (t *trial) checkStoresApart(ctx context.Context) error {
	var race error
	last, locate := map[uint64]sim.Store{}, t.want.locator()
	_, err := t.run(ctx, t.source, func(l *sim.Launch) {
		l.OnStore = func(s sim.Store) {
			region, offset, ok := locate(s.Addr)
			if !ok || race != nil {
				return
			}
			old, found := last[s.Addr]
			unordered := old.Block != s.Block || old.Thread != s.Thread && old.Phase == s.Phase
			if found && unordered && !old.Ordered && !s.Ordered && !bytes.Equal(old.Data, s.Data) {
				race = fmt.Errorf("%w, as at %s", ErrRace, t.place(cell{region: region, offset: offset}))
			}
			s.Data = bytes.Clone(s.Data)
			last[s.Addr] = s
		}
	})
	return cmp.Or(err, race)
}
