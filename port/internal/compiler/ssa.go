package compiler

import (
	"bytes"

	"golang.org/x/tools/go/ssa"

	"github.com/sworn/sworn/port/internal/compiler/front"
)

// SSA returns go/ssa's listing of the kernels, and of the user's functions that they name.
func (p *Package) SSA() string {
	var work []*ssa.Function
	seen := map[*ssa.Function]bool{}
	add := func(fn *ssa.Function) {
		library := fn.Object() != nil && p.Class(fn.Object().Pkg()) != front.User
		if !seen[fn] && !library && fn.Blocks != nil {
			seen[fn], work = true, append(work, fn)
		}
	}
	for _, k := range p.Kernels {
		add(k.SSA)
	}
	var text bytes.Buffer
	for i := 0; i < len(work); i++ {
		ssa.WriteFunction(&text, work[i])
		for _, block := range work[i].Blocks {
			for _, instruction := range block.Instrs {
				for _, operand := range instruction.Operands(nil) {
					if fn, ok := (*operand).(*ssa.Function); ok {
						add(fn)
					}
				}
			}
		}
	}
	return text.String()
}
