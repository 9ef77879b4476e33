package ptx

import "strings"

func (p *parser) operands() []Operand {
	list := make([]Operand, 0, 3)
	for more := true; more; more = p.accept(",") {
		o := p.operand()
		if p.accept("|") {
			o = Operand{Kind: Pair, Items: []Operand{o, p.operand()}}
		}
		list = append(list, o)
	}
	return list
}

func (p *parser) operand() Operand {
	switch {
	case p.is("["):
		return p.group(Address, "]")
	case p.is("{"):
		return p.group(Vector, "}")
	case p.is("(") && p.isList():
		return p.group(List, ")")
	case p.token.kind == word && !p.is("WARP_SZ"):
		return p.named()
	case p.is("!") || p.is("-"):
		ahead := p.lexer
		if ahead.next(); ahead.token.kind == word && !ahead.is("WARP_SZ") {
			sign := p.next().text
			o := p.named()
			o.Not, o.Minus = sign == "!", sign == "-"
			return o
		}
	}
	return p.expression().Operand
}

// isList tells the arguments of a call from an expression in parentheses.
func (p *parser) isList() bool {
	ahead := p.lexer
	ahead.next()
	if ahead.is(")") || ahead.token.kind == word && !ahead.is("WARP_SZ") {
		return true
	}
	ahead.accept("-")
	ahead.next()
	return ahead.is(",")
}

func (p *parser) group(kind OperandKind, closer string) Operand {
	p.enter()
	defer p.leave()
	p.next()
	o := Operand{Kind: kind}
	if kind != List || !p.is(closer) {
		o.Items = p.operands()
	}
	p.expect(closer)
	return o
}

// named parses an operand that starts with a name. One that is not known yet must be a label.
func (p *parser) named() Operand {
	t := p.next()
	name, suffix, _ := strings.Cut(t.text, ".")
	o := Operand{Name: name, Suffix: suffix, Var: p.scope.lookup(name)}
	switch {
	case name == "_":
		o.Kind = Sink
	case o.Var != nil && o.Var.Space == Reg:
		o.Kind, o.Bits = Register, p.offsetTerm()
	case o.Var != nil && p.accept("["):
		o.Kind, o.Bits = Variable, p.integer()*uint64(o.Var.Type.Size()*o.Var.Vector)
		p.expect("]")
	case o.Var != nil:
		o.Kind, o.Bits = Variable, p.offsetTerm()
	case p.funcs[name] != nil:
		o.Kind, o.Func = Function, p.funcs[name]
	case isSpecial(name):
		o.Kind = Special
	default:
		o.Kind, o.Label = Target, p.useLabel(t)
	}
	return o
}

// offsetTerm parses the "+4" that may follow a name.
func (p *parser) offsetTerm() uint64 {
	if p.is("+") || p.is("-") {
		return p.integer()
	}
	return 0
}

func (p *parser) integer() uint64 {
	value := p.expression()
	if value.Kind != Integer {
		p.fail("an offset must be an integer")
	}
	return value.Bits
}
