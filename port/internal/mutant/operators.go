package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

type swap struct {
	kind string
	to   token.Token
}

var swaps = map[token.Token][]swap{
	token.EQL:  {{"negation", token.NEQ}},
	token.NEQ:  {{"negation", token.EQL}},
	token.LSS:  {{"negation", token.GEQ}, {"boundary", token.LEQ}},
	token.LEQ:  {{"negation", token.GTR}, {"boundary", token.LSS}},
	token.GTR:  {{"negation", token.LEQ}, {"boundary", token.GEQ}},
	token.GEQ:  {{"negation", token.LSS}, {"boundary", token.GTR}},
	token.LAND: {{"logic", token.LOR}},
	token.LOR:  {{"logic", token.LAND}},

	token.ADD: {{"arithmetic", token.SUB}}, token.SUB: {{"arithmetic", token.ADD}},
	token.MUL: {{"arithmetic", token.ADD}}, token.QUO: {{"arithmetic", token.MUL}}, token.REM: {{"arithmetic", token.QUO}},
	token.AND: {{"arithmetic", token.OR}}, token.OR: {{"arithmetic", token.AND}}, token.XOR: {{"arithmetic", token.AND}},
	token.SHL: {{"arithmetic", token.SHR}}, token.SHR: {{"arithmetic", token.SHL}}, token.AND_NOT: {{"arithmetic", token.AND}},
}

// visit reports whether there may be faults below the node.
func (f *finder) visit(at inspector.Cursor) bool {
	switch node := at.Node().(type) {
	case *ast.GenDecl:
		return node.Tok == token.VAR
	case *ast.ArrayType:
		return false
	case ast.Stmt:
		f.statement(at, node)
	case ast.Expr:
		if f.isCapacity(at) {
			return false
		}
		if f.pkg.TypesInfo.Types[node].Value != nil {
			f.constant(at, node)
			return false
		}
		f.expression(node)
	}
	return true
}

// isCapacity recognises the hints that by definition change no result.
func (f *finder) isCapacity(at inspector.Cursor) bool {
	kind, index := at.ParentEdge()
	if kind != edge.CallExpr_Args {
		return false
	}
	call := at.Parent().Node().(*ast.CallExpr)
	_, makesMap := f.pkg.TypesInfo.TypeOf(call).Underlying().(*types.Map)
	method, _ := call.Fun.(*ast.SelectorExpr)
	return f.text(call.Fun) == "make" && (index == 2 || makesMap) || method != nil && method.Sel.Name == "Grow" && index == len(call.Args)-1
}

func (f *finder) is(expr ast.Expr, info types.BasicInfo) bool {
	basic, ok := f.pkg.TypesInfo.TypeOf(expr).Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func (f *finder) replace(expr ast.Expr, kind, becomes string) {
	if name, ok := f.typeName(expr); ok {
		f.add(expr, kind, becomes, fmt.Sprintf("func() %s { if %s { return %s }; return ", name, switchMark, becomes), " }()")
	}
}

func (f *finder) expression(expr ast.Expr) {
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		for _, s := range swaps[expr.Op] {
			if !f.is(expr, types.IsString) {
				f.replace(expr, s.kind, fmt.Sprintf("(%s) %s (%s)", f.text(expr.X), s.to, f.text(expr.Y)))
			}
		}
	case *ast.UnaryExpr:
		if expr.Op == token.NOT || expr.Op == token.SUB {
			f.replace(expr, "negation", f.text(expr.X))
		}
	}
}

// constant makes a number one too large, or a truth value its opposite.
func (f *finder) constant(at inspector.Cursor, expr ast.Expr) {
	if kind, _ := at.ParentEdge(); kind == edge.KeyValueExpr_Key {
		return
	}
	hasLiteral := false
	for range at.Preorder((*ast.BasicLit)(nil)) {
		hasLiteral = true
	}
	switch name, ok := f.typeName(expr); {
	case f.text(expr) == "true" || f.text(expr) == "false":
		f.replace(expr, "constant", "!"+f.text(expr))
	case ok && hasLiteral && f.is(expr, types.IsInteger):
		f.add(expr, "constant", f.text(expr)+" + 1", fmt.Sprintf("func(n %s) %[1]s { if %s { n++ }; return n }(", name, switchMark), ")")
	}
}

// statement leaves a statement out, where the function still compiles without it.
func (f *finder) statement(at inspector.Cursor, stmt ast.Stmt) {
	if kind, _ := at.ParentEdge(); !slices.Contains([]edge.Kind{edge.BlockStmt_List, edge.CaseClause_Body}, kind) {
		return
	}
	optional := false
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		optional = stmt.Tok != token.DEFINE
	case *ast.IncDecStmt:
		optional = true
	case *ast.BranchStmt:
		optional = stmt.Tok == token.BREAK || stmt.Tok == token.CONTINUE
	case *ast.ExprStmt:
		call, ok := stmt.X.(*ast.CallExpr)
		optional = ok && f.text(call.Fun) != "panic"
	}
	if optional {
		f.add(stmt, "omission", "(nothing)", "if !"+switchMark+" { ", " }")
	}
}
