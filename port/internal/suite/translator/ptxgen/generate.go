package ptxgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// lines returns from one to most statements of a rule.
func (g *generator) lines(rule string, most int) string {
	var text strings.Builder
	for range 1 + g.IntN(most) {
		text.WriteString(g.rule(rule) + "\n")
	}
	return text.String()
}

// kernel wraps body in a kernel that declares what the grammar's operands name.
func (g *generator) kernel(body string) string {
	return g.expand("<kernel-head>\n{\n") + g.declare(body) + g.expand("<locals>\n") + body + "}\n"
}

// Forms makes a kernel with a few instructions of any opcode, often invalid.
func Forms(rng *rand.Rand) []byte {
	g := newGenerator(rng, 0, 0.03, 0.1, 0.3)
	return []byte(g.rule("prelude") + g.kernel(g.lines("guarded", 3)+"L0: ret;\n"))
}

// Kernels makes kernels of the instructions that translate, in structured control flow.
func Kernels(rng *rand.Rand) []byte {
	g := newGenerator(rng, 0, 0, 0.002, 0.02, 0.15)
	text := g.rule("prelude")
	for range pick(rng, []int{1, 1, 1, 2, 3}) {
		g.registers = pick(rng, []int{1, 2, 3, 8, 24})
		body := g.region(pick(rng, []int{0, 0, 1, 2, 3}))
		if g.registers > 8 && g.chance(0.3) {
			pressure := g.lines("plain", 50)
			body = pressure + body + pressure
		}
		text += g.kernel(body + "L0: ret;\n")
	}
	return []byte(text)
}

// region returns code that nests conditionals and loops up to depth.
func (g *generator) region(depth int) string {
	if depth == 0 {
		if g.noise > 0.1 {
			return g.lines("translatable", 2)
		}
		return g.lines("translatable", 4)
	}
	g.names++
	shape := strings.ReplaceAll(g.rule("shape"), "#", fmt.Sprint(g.names))
	for strings.Contains(shape, "...") {
		shape = strings.Replace(shape, "...", g.region(g.IntN(depth)), 1)
	}
	return shape
}

// Flow makes a kernel whose blocks branch anywhere.
func Flow(rng *rand.Rand) []byte {
	g := newGenerator(rng, 0)
	blocks := 2 + g.IntN(pick(rng, []int{4, 7, 12}))
	backward, jumps, returns := pick(rng, []float64{0, 0.1, 0.4}), pick(rng, []float64{0, 0.1, 0.3}), pick(rng, []float64{0, 0.15})
	var body strings.Builder
	targeted := make([]bool, blocks+1)
	for block := range blocks {
		fmt.Fprintf(&body, "L%d:\n", block)
		if g.chance(0.8) {
			fmt.Fprintf(&body, "add.s32 %s, %s, %d;\n", g.register("s32"), g.register("s32"), block)
		}
		target := block + 1 + g.IntN(blocks-block)
		if g.chance(backward) {
			target = g.IntN(block + 1)
		}
		// Dead code mostly ends the analysis at once, so it is kept rare.
		mayLeave := targeted[block+1] || g.chance(0.1)
		switch {
		case mayLeave && g.chance(2*returns):
			body.WriteString("ret;\n")
			continue
		case mayLeave && g.chance(2*jumps):
		case g.chance(0.75):
			body.WriteString("@" + g.register("pred") + " ")
		default:
			continue
		}
		fmt.Fprintf(&body, "bra L%d;\n", target)
		targeted[target] = true
	}
	fmt.Fprintf(&body, "L%d:\n%s\n", blocks, g.rule("ending"))
	return []byte(".version 3.2\n.entry k()\n{\n" + g.declare(body.String()) + body.String() + "}\n")
}

// Declarations makes a module of directives, variables, functions, scopes and calls.
func Declarations(rng *rand.Rand) []byte {
	g := newGenerator(rng, 0, 0, 0.03, 0.2)
	text := g.lines("top", pick(rng, []int{2, 5, 9}))
	if g.chance(0.1) {
		text += g.lines("one-of-many", 70)
	}
	return []byte(g.expand("<version?>\n") + g.declare(text) + text)
}
