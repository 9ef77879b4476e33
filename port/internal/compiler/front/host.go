package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/types/typeutil"
)

// hostWrites finds, for each variable, a place where code that is not reached changes it.
// A variable that nothing initialises is taken to be changed by whoever gets its address:
// a table of zeros serves no kernel.
func (r *reach) hostWrites(starters []starter) map[*types.Var]token.Pos {
	initialized := map[*types.Var]bool{}
	for _, s := range starters {
		for _, variable := range s.targets {
			initialized[variable] = true
		}
	}
	found, all := map[*types.Var]token.Pos{}, sync.OnceValue(r.findAliases)
	for _, u := range r.order {
		for _, d := range u.decls {
			if u.class != User || r.has[d] {
				continue
			}
			for _, w := range d.writes() {
				if !r.has[r.declOf[w.variable]] || found[w.variable].IsValid() {
					continue
				}
				if w.certain || !initialized[w.variable] && r.declOf[w.variable].node.(*ast.ValueSpec).Values == nil {
					found[w.variable] = w.pos
				} else if pos := all().writeThrough(w.variable); pos.IsValid() {
					found[w.variable] = pos
				}
			}
		}
	}
	return found
}

// aliases follows addresses from variable to variable, by assignments and calls.
type aliases struct {
	receivers map[*types.Var][]*types.Var // the pointers and slices that may lead into a variable
	written   map[*types.Var]token.Pos    // where something is written through one
}

func (r *reach) findAliases() aliases {
	all := aliases{map[*types.Var][]*types.Var{}, map[*types.Var]token.Pos{}}
	for _, u := range r.order {
		for _, d := range u.decls {
			if u.class != User {
				break
			}
			d.walk(func(id *ast.Ident, used types.Object, ancestors []ast.Node) {
				// What reached code does with a table happens at compile time, or is refused.
				if v, ok := used.(*types.Var); ok && !v.IsField() && (v.Kind() != types.PackageVar || !r.has[d]) {
					all.note(u.info, v, id, ancestors)
				}
			})
		}
	}
	return all
}

func (a aliases) note(info *types.Info, v *types.Var, id *ast.Ident, ancestors []ast.Node) {
	part, ancestors := widest(info, id, ancestors)
	parent := ancestors[len(ancestors)-1]
	if address, ok := parent.(*ast.UnaryExpr); ok && address.Op == token.AND {
		part, ancestors = widest(info, address, ancestors[:len(ancestors)-1])
		parent = ancestors[len(ancestors)-1]
	}
	_, byBuiltin := parent.(*ast.CallExpr)
	if _, certain := usedBy(info, parent, part); certain && (part != id || byBuiltin) {
		a.written[v] = id.Pos()
	} else if to := receiver(info, parent, part); to != nil {
		switch to.Type().Underlying().(type) {
		case *types.Pointer, *types.Slice:
			a.receivers[v] = append(a.receivers[v], to)
		}
	}
}

// receiver returns the variable that parent hands part to, or nil.
func receiver(info *types.Info, parent ast.Node, part ast.Expr) *types.Var {
	var target ast.Expr
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, part); i >= 0 && i < len(parent.Lhs) {
			target = parent.Lhs[i]
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, part); i >= 0 && i < len(parent.Names) {
			target = parent.Names[i]
		}
	case *ast.RangeStmt:
		target = parent.Value
	case *ast.SelectorExpr:
		if method, ok := info.Uses[parent.Sel].(*types.Func); ok {
			return method.Origin().Signature().Recv()
		}
	case *ast.CallExpr:
		if callee := typeutil.StaticCallee(info, parent); callee != nil {
			if i, params := slices.Index(parent.Args, part), callee.Origin().Signature().Params(); i >= 0 && i < params.Len() {
				return params.At(i)
			}
		}
	}
	name, _ := target.(*ast.Ident)
	variable, _ := info.ObjectOf(name).(*types.Var)
	return variable
}

// writeThrough returns a place where v is written through an alias, if there is one.
func (a aliases) writeThrough(v *types.Var) token.Pos {
	seen := map[*types.Var]bool{}
	for work := slices.Clone(a.receivers[v]); len(work) > 0; work = work[1:] {
		if pos, ok := a.written[work[0]]; ok {
			return pos
		} else if !seen[work[0]] {
			seen[work[0]], work = true, append(work, a.receivers[work[0]]...)
		}
	}
	return token.NoPos
}
