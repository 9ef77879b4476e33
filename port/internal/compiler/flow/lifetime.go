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
	index  []int                      // of each value in its block
	births map[*ir.Object][]*ir.Value // the News of each variable; that of a for clause has two
}

// A traffic is the references to one variable that go through the memory of another.
type traffic struct {
	referent, holder *ir.Object
}

func (a *Analysis) checkLifetimes(kinds ...ir.ObjectKind) error {
	l := lifetimes{a, make([]int, a.fn.NumValues()), map[*ir.Object][]*ir.Value{}}
	looping := inLoops(a.fn)
	for _, b := range a.fn.Blocks {
		for i, v := range b.Values {
			if l.index[v.ID] = i; v.Op == ir.New {
				l.births[v.Object] = append(l.births[v.Object], v)
			}
		}
	}
	rebirths := map[*ir.Object][]*ir.Value{}
	for o, births := range l.births {
		for _, birth := range births {
			if !o.Temporary && slices.Contains(kinds, o.Kind) && looping[birth.Block.ID] {
				rebirths[o] = append(rebirths[o], birth)
			}
		}
	}
	var routes []traffic
	stores, loads := map[traffic][]*ir.Value{}, map[traffic][]*ir.Value{}
	for v := range a.fn.Values {
		if v.Type.IsReference() {
			for _, p := range a.of(v) {
				if slices.ContainsFunc(rebirths[p.object], func(birth *ir.Value) bool { return l.liveAt(birth, v, usePoints(v)) }) {
					return l.escapes(p.object)
				}
			}
		}
		for _, referent := range a.moved(v) {
			if rebirths[referent.object] == nil {
				continue
			}
			if v.Op != ir.Load {
				for _, to := range a.of(v.Args[0]) {
					route := traffic{referent.object, to.object}
					if stores[route] == nil {
						routes = append(routes, route)
					}
					stores[route] = append(stores[route], v)
				}
			}
			if v.Op != ir.Store {
				for _, from := range a.of(v.Args[len(v.Args)-1]) {
					route := traffic{referent.object, from.object}
					loads[route] = append(loads[route], v)
				}
			}
		}
	}
	for _, route := range routes {
		var cleared *ir.Value
		if births := l.births[route.holder]; births != nil {
			cleared = births[0]
		}
		for _, birth := range rebirths[route.referent] {
			if l.liveAt(birth, cleared, loads[route]) &&
				slices.ContainsFunc(stores[route], func(store *ir.Value) bool { return l.liveAt(store, cleared, []*ir.Value{birth}) }) {
				return l.escapes(route.referent)
			}
		}
	}
	return nil
}

func (l *lifetimes) escapes(o *ir.Object) error {
	return l.fn.Module.Errorf(o.Pos, "%s escapes from its loop iteration: there is no heap in device code", o.Name)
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
