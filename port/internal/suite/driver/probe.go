package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/internal/cli"
)

// probe holds what the calls so far have named.
type probe struct {
	call      cli.Call
	card      *recorder
	ctx       *driver.Context
	modules   map[string]*driver.Module
	functions map[string]*driver.Function
	pointers  map[string]driver.Ptr
	streams   map[string]*driver.Stream
	events    map[string]*driver.Event
}

func probeMain(_ context.Context, call oracle.Call) int {
	p := &probe{
		call: cli.Call(call), card: newRecorder(call.Stdout),
		modules: map[string]*driver.Module{}, functions: map[string]*driver.Function{},
		pointers: map[string]driver.Ptr{}, streams: map[string]*driver.Stream{}, events: map[string]*driver.Event{},
	}
	if len(call.Args) != 1 {
		fmt.Fprintln(call.Stderr, "usage: driver-probe FILE")
		return 2
	}
	text, err := os.ReadFile(p.call.Path(call.Args[0]))
	if err != nil {
		fmt.Fprintln(call.Stderr, err)
		return 2
	}
	for i, source := range strings.Split(string(text), "\n") {
		words := strings.Fields(source)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		fmt.Fprintln(call.Stdout, strings.Join(words, " "))
		l := &line{words: words}
		do := p.parse(l)
		if l.err != nil {
			fmt.Fprintf(call.Stderr, "%s:%d: %v\n", call.Args[0], i+1, l.err)
			return 2
		}
		err := do()
		code, ok := errors.AsType[driver.Code](err)
		if err != nil && !ok {
			fmt.Fprintf(call.Stderr, "%s:%d: an error without a code: %v\n", call.Args[0], i+1, err)
			return 1
		}
		p.card.printf("result %d", int(code))
	}
	return 0
}
