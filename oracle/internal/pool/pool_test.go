package pool

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
)

func TestDeliversInOrderAndStaysClose(t *testing.T) {
	const jobs = 4
	var started atomic.Int64
	endless := func(yield func(int) bool) {
		for n := 0; yield(n); n++ {
		}
	}
	enough, next := errors.New("enough"), 0
	err := Ordered(t.Context(), jobs, endless, func(_ context.Context, n int) (int, error) {
		started.Add(1)
		return n, nil
	}, func(n int) error {
		if lead := int(started.Load()) - n; n != next || lead > jobs*ahead+2 {
			t.Errorf("got %d, want %d; the workers are %d ahead", n, next, lead)
		}
		if next++; next == 5000 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		t.Error(err)
	}
}
