// Package pool runs numbered jobs on a few goroutines.
package pool

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// ahead is how many results per worker may wait behind a slow job.
const ahead = 64

// Ordered calls work for each item, on at most jobs goroutines, and passes the
// results to deliver in the items' order, one at a time. It stops at the first
// error or when ctx ends. Memory does not grow with the number of items.
func Ordered[T, R any](ctx context.Context, jobs int, items iter.Seq[T], work func(context.Context, T) (R, error), deliver func(R) error) error {
	type job struct {
		item   T
		result chan R
	}
	group, ctx := errgroup.WithContext(ctx)
	todo, pending := make(chan job), make(chan chan R, jobs*ahead)
	group.Go(func() error {
		defer close(todo)
		defer close(pending)
		for item := range items {
			next := job{item, make(chan R, 1)}
			if !send(ctx, pending, next.result) || !send(ctx, todo, next) {
				return context.Cause(ctx)
			}
		}
		return nil
	})
	for range jobs {
		group.Go(func() error {
			for next := range todo {
				result, err := work(ctx, next.item)
				if err != nil {
					return err
				}
				next.result <- result
			}
			return nil
		})
	}
	group.Go(func() error {
		for waiting := range pending {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case result := <-waiting:
				if err := deliver(result); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case <-ctx.Done():
		return false
	case to <- value:
		return ctx.Err() == nil
	}
}
