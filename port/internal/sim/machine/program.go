package machine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sim/engine"
)

const wordSize = 8

type lanes = engine.Lanes

// A slot is an index into a warp's table of operands. Registers come first, by their numbers.
type slot int32

const (
	zero slot = sass.RZ
	sink slot = iota + sass.RZ // takes what is written to RZ
	// flags holds the condition code: a result, with carryBit and the like above it.
	flags
	firstTemp

	maxTemps   = 16
	firstFixed = firstTemp + maxTemps // immediates and constants, which all warps share
)

// A fixed slot is an immediate, or else a word of a constant bank.
type fixed struct {
	immediate *lanes
	bankWord
}

type bankWord struct{ bank, offset int }

// A step is an instruction, or a part of one, for the lanes that pass its guard.
type step func(x *executor, mask uint32)

// An op is a lowered instruction.
type op struct {
	steps []step
	guard predicate
	// condition is a second guard, on the condition code.
	condition func(code uint64) bool
	// leave sends the lanes that executed the op somewhere else than the next one.
	leave   func(x *executor, p path)
	uniform bool // the lanes leave only if all do
	// resume completes a barrier's reduction, when its lanes go on.
	resume step
	writes []written
}

// A section is a function's place among a program's ops.
type section struct {
	*function
	first int
}

func (s section) words() int { return len(s.code) / wordSize }

// A program is one kernel, with the functions that it calls.
type program struct {
	*module
	kernel    *engine.Kernel
	paramBase int
	banks     banks // 0 and 1 are patterns, which a launch completes
	ops       []op
	sections  []section
	starts    map[*function]int

	fixed      []fixed
	immediates map[uint64]slot
	constants  map[bankWord]slot

	readsStack, usesLocal, calls, testsConditions bool
}

func newProgram(m *module, entry *function, kernel *engine.Kernel) *program {
	p := &program{
		module: m, kernel: kernel, paramBase: int(cmp.Or(entry.ParamBase, cubin.ParamBase(m.source.Arch))),
		starts: map[*function]int{}, immediates: map[uint64]slot{0: zero}, constants: map[bankWord]slot{},
	}
	for bank := range p.banks {
		if p.banks[bank] = entry.banks[bank]; p.banks[bank] == nil {
			p.banks[bank] = m.banks[bank]
		}
	}
	p.reserveDriverWords()
	p.startOf(entry)
	return p
}

// startOf returns a function's first op, and adds the function to the program if it is new.
func (p *program) startOf(fn *function) int {
	first, found := p.starts[fn]
	if !found {
		if len(p.sections) > 0 {
			last := p.sections[len(p.sections)-1]
			first = last.first + last.words() + 1
		}
		p.starts[fn], p.sections = first, append(p.sections, section{fn, first})
	}
	return first
}

func (p *program) lower() error {
	for i := 0; i < len(p.sections); i++ { // calls add more
		s := p.sections[i]
		if p.lowered += s.words() + 1; p.lowered > MaxInstructions {
			return fmt.Errorf("the module has more than %d instructions", MaxInstructions)
		}
		p.ops = slices.Grow(p.ops, s.words()+1)
		for at := 0; at+wordSize <= len(s.code); at += wordSize {
			p.ops = append(p.ops, p.lowerWord(s, uint32(at)))
		}
		p.ops = append(p.ops, failing(engine.Illegal, "the code ends without an EXIT"))
	}
	return nil
}

func failing(kind engine.FaultKind, detail string) op {
	return op{guard: always, steps: []step{func(x *executor, mask uint32) { x.Fail(kind, engine.FirstLane(mask), "%s", detail) }}}
}

func (p *program) decode(s section, address uint32) *sass.Inst {
	return sass.Decode(binary.LittleEndian.Uint64(s.code[address:]), address, p.source.Arch)
}

// Position implements engine.Program.
func (p *program) Position(pc int) engine.Position {
	next, _ := slices.BinarySearchFunc(p.sections, pc+1, func(s section, pc int) int { return cmp.Compare(s.first, pc) })
	s := p.sections[next-1]
	index := pc - s.first
	at := engine.Position{File: p.File, Machine: true, Address: uint32(index * wordSize)}
	if lines := p.Lines[s.Name]; len(lines) > 0 {
		at.Line = lines[min(index, len(lines)-1)]
	}
	if s.first > 0 {
		at.File += "(" + s.Name + ")"
	}
	if index == s.words() {
		return at
	}
	if inst := p.decode(s, at.Address); inst != nil {
		at.Text = strings.TrimSuffix(inst.String(), ";")
	} else {
		at.Text = fmt.Sprintf(".dword 0x%016x", binary.LittleEndian.Uint64(s.code[at.Address:]))
	}
	return at
}
