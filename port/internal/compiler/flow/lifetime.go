package flow

import (
	"slices"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

// In Go a variable that is declared in a loop is a new one each time round; here it
// has one place in memory. That is the same unless a reference to the old variable
// is still needed when its New runs again. Such a reference is in a value that is
// live at the New, or in another variable that is.

type lifetimes struct {
	*Analysis
	index         []int                       // of each value in its block
	births        map[*ir.Object][]*ir.Value  // the News of each variable; that of a for clause has two
	references    map[*ir.Object][]*ir.Value  // the values that may refer to each variable
	holders       map[*ir.Object][]*ir.Object // the variables in which a reference to each is stored
	stores, loads map[traffic][]*ir.Value
}

// A traffic is the references to one variable that go through the memory of another.
type traffic struct {
	referent, holder *ir.Object
}

func (a *Analysis) checkLifetimes(kinds ...ir.ObjectKind) error {
	l := lifetimes{
		Analysis: a, index: make([]int, a.fn.NumValues()),
		births: map[*ir.Object][]*ir.Value{}, references: map[*ir.Object][]*ir.Value{}, holders: map[*ir.Object][]*ir.Object{},
		stores: map[traffic][]*ir.Value{}, loads: map[traffic][]*ir.Value{},
	}
	looping := inLoops(a.fn)
	var rebirths []*ir.Value
	for _, b := range a.fn.Blocks {
		for i, v := range b.Values {
			l.index[v.ID] = i
			l.record(v)
			if v.Op == ir.New && !v.Object.Temporary && slices.Contains(kinds, v.Object.Kind) && looping[b.ID] {
				rebirths = append(rebirths, v)
			}
		}
	}
	for _, birth := range rebirths {
		if o := birth.Object; l.needed(o, birth, map[*ir.Object]bool{}) {
			return a.fn.Module.Errorf(o.Pos, "%s escapes from its loop iteration: there is no heap in device code", o.Name)
		}
	}
	return nil
}

func (l *lifetimes) record(v *ir.Value) {
	if v.Op == ir.New {
		l.births[v.Object] = append(l.births[v.Object], v)
	}
	if v.Type.IsReference() {
		for _, p := range l.of(v) {
			l.references[p.object] = append(l.references[p.object], v)
		}
	}
	for _, referent := range l.moved(v) {
		if v.Op != ir.Load {
			for _, to := range l.of(v.Args[0]) {
				route := traffic{referent.object, to.object}
				if l.stores[route] == nil {
					l.holders[route.referent] = append(l.holders[route.referent], route.holder)
				}
				l.stores[route] = append(l.stores[route], v)
			}
		}
		if v.Op != ir.Store {
			for _, from := range l.of(v.Args[len(v.Args)-1]) {
				route := traffic{referent.object, from.object}
				l.loads[route] = append(l.loads[route], v)
			}
		}
	}
}

// needed reports whether a reference to o that exists at point may be used after it.
func (l *lifetimes) needed(o *ir.Object, point *ir.Value, asked map[*ir.Object]bool) bool {
	if asked[o] {
		return false
	}
	asked[o] = true
	if slices.ContainsFunc(l.references[o], func(v *ir.Value) bool { return l.liveAt(point, v, usePoints(v)) }) {
		return true
	}
	return slices.ContainsFunc(l.holders[o], func(holder *ir.Object) bool {
		// A call reads a closure's captures only if its func value selects that closure.
		return l.passes(traffic{o, holder}, point) && (holder.Kind != ir.Closure || l.needed(holder, point, asked))
	})
}

// passes reports whether a reference may be stored before point and loaded after it.
func (l *lifetimes) passes(route traffic, point *ir.Value) bool {
	var cleared *ir.Value
	if births := l.births[route.holder]; births != nil {
		cleared = births[0]
	}
	return l.liveAt(point, cleared, l.loads[route]) &&
		slices.ContainsFunc(l.stores[route], func(store *ir.Value) bool { return l.liveAt(store, cleared, []*ir.Value{point}) })
}

// usePoints returns the users of v; a phi uses it at the end of a predecessor.
func usePoints(v *ir.Value) (points []*ir.Value) {
	for _, user := range v.Uses() {
		if user.Op != ir.Phi {
			points = append(points, user)
			continue
		}
		for i, arg := range user.Args {
			if arg == v {
				points = append(points, user.Block.Preds[i].Terminator())
			}
		}
	}
	return points
}

// liveAt reports whether a path leads from point to one of the uses without passing
// the definition, which may be nil. It walks backwards, so it stays inside the
// definition's scope.
func (l *lifetimes) liveAt(point, definition *ir.Value, uses []*ir.Value) bool {
	seen := map[*ir.Block]bool{}
	var work []*ir.Block
	// before returns where v is, if that is in b and before end.
	before := func(v *ir.Value, b *ir.Block, end int) int {
		if v == nil || v.Block != b || l.index[v.ID] >= end {
			return -1
		}
		return l.index[v.ID]
	}
	scan := func(b *ir.Block, end int) bool {
		defined := before(definition, b, end)
		if defined < 0 {
			for _, from := range b.Preds {
				if !seen[from] {
					seen[from], work = true, append(work, from)
				}
			}
		}
		return before(point, b, end) > defined
	}
	for _, use := range uses {
		if scan(use.Block, l.index[use.ID]) {
			return true
		}
	}
	for i := 0; i < len(work); i++ {
		if scan(work[i], len(work[i].Values)) {
			return true
		}
	}
	return false
}
