package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// A device sees a package-level variable as it is once the program is initialised.
// So the init functions that may write one are compiled too, and a variable that
// host code assigns to is refused.

// A write is a mention of a package-level variable that may change it.
type write struct {
	variable *types.Var
	pos      token.Pos
	certain  bool
}

func (d *decl) writes() (found []write) {
	d.walk(func(id *ast.Ident, used types.Object, ancestors []ast.Node) {
		if variable, ok := used.(*types.Var); ok && variable.Kind() == types.PackageVar {
			part, above := widest(d.unit.info, id, ancestors)
			if may, certain := usedBy(d.unit.info, above[len(above)-1], part); may {
				found = append(found, write{variable, id.Pos(), certain})
			}
		}
	})
	return found
}

// widest follows an expression up through its fields and elements. The last of the
// ancestors that are left does something with the part.
func widest(info *types.Info, part ast.Expr, ancestors []ast.Node) (ast.Expr, []ast.Node) {
	for last := len(ancestors) - 1; selectsFrom(info, ancestors[last], part); last-- {
		part, ancestors = ancestors[last].(ast.Expr), ancestors[:last]
	}
	return part, ancestors
}

func selectsFrom(info *types.Info, parent ast.Node, part ast.Expr) bool {
	switch parent := parent.(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return true
	case *ast.IndexExpr:
		return parent.X == part
	case *ast.SliceExpr:
		return parent.X == part
	case *ast.SelectorExpr:
		selection := info.Selections[parent]
		return selection == nil || selection.Kind() == types.FieldVal
	}
	return false
}

func usedBy(info *types.Info, parent ast.Node, part ast.Expr) (may, certain bool) {
	t := info.TypeOf(part)
	if t == nil {
		return false, false
	}
	aliases := layout.Shapes{}.Of(t).References && !layout.Is(t, types.IsString)
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		certain = slices.Contains(parent.Lhs, part)
	case *ast.IncDecStmt:
		certain = true
	case *ast.RangeStmt:
		certain = parent.X != part
	case *ast.UnaryExpr:
		// Nobody takes the address of a number to read it.
		return parent.Op == token.AND, parent.Op == token.AND && layout.Is(t, types.IsConstType)
	case *ast.SelectorExpr:
		_, byPointer := info.Selections[parent].Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
		aliases = aliases || byPointer
	case *ast.CallExpr:
		if name, ok := ast.Unparen(parent.Fun).(*ast.Ident); ok {
			if _, builtin := info.Uses[name].(*types.Builtin); builtin {
				certain = (name.Name == "copy" || name.Name == "clear") && parent.Args[0] == part
				aliases = aliases && name.Name == "append"
			}
		}
		aliases = aliases && parent.Fun != part
	}
	return aliases || certain, certain
}

// A starter is a declaration that runs before main, and the variables that it may write.
type starter struct {
	decl    *decl
	targets []*types.Var
}

// addStarters takes in the declarations that may write a reached variable before main.
func (r *reach) addStarters(kernels []*decl) (added []starter) {
	writers := map[*decl][]write{}
	var starters []starter
	for _, u := range r.order {
		for _, d := range u.decls {
			if u.class == User {
				writers[d] = d.writes()
			}
		}
	}
	if !slices.ContainsFunc(r.decls, func(d *decl) bool { return d.unit.class == User && d.isVar() }) {
		return nil
	}
	for _, u := range r.order {
		for _, d := range u.decls {
			if u.class == User && (d.isInit() || d.isVar() && d.calls()) {
				starters = append(starters, starter{d, r.targets(d, kernels, writers)})
			}
		}
	}
	for {
		i := slices.IndexFunc(starters, func(s starter) bool {
			return slices.ContainsFunc(s.targets, func(v *types.Var) bool { return r.has[r.declOf[v]] })
		})
		if i < 0 {
			return added
		}
		r.add(starters[i].decl)
		added = append(added, starters[i])
		starters = slices.Delete(starters, i, i+1)
	}
}

// targets returns the variables that d may write. A launcher that names a kernel does not run it.
func (r *reach) targets(d *decl, kernels []*decl, writers map[*decl][]write) (targets []*types.Var) {
	callees := r.newReach()
	for _, kernel := range kernels {
		callees.has[kernel] = true
	}
	callees.add(d)
	for _, callee := range callees.decls {
		for _, w := range writers[callee] {
			targets = append(targets, w.variable)
		}
	}
	return targets
}

func (d *decl) isInit() bool {
	function, ok := d.node.(*ast.FuncDecl)
	return ok && function.Recv == nil && function.Name.Name == "init"
}

func (d *decl) isVar() bool {
	_, ok := d.node.(*ast.ValueSpec)
	return ok
}

func (d *decl) calls() bool {
	for n := range ast.Preorder(d.node) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}
