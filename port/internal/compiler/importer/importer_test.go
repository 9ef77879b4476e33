package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/snippet"
)

func TestNoBoundsKeepsOtherChecks(t *testing.T) {
	options := compiler.Options{NoBounds: true}
	snippet.Check(t, options, snippet.Kernel("x[n] = x[n:][0]"), "!Check")
	snippet.Check(t, options, snippet.Kernel("x[0] /= x[1]"), "Check .*integer divide by zero")
}

func TestBodies(t *testing.T) {
	for body, want := range map[string]string{
		"if false { go K(t, n, x) }": "!error",
		"for {}":                     "!error",
		`panic(n)`:                   `Check false, "panic"`,
		`t.Printf("%5.2f%% %v\n", 1.5, uint64(n))`:          `Printf .*"%5.2f%% %llu\\n"`,
		`t.Printf("%d", 1.5)`:                               "error: .* %d cannot print a float64",
		`t.Printf("%v", x)`:                                 `error: .* cannot print a \[\]int32`,
		`t.Printf("", n)`:                                   "error: .* takes 0 arguments, not 1",
		`t.Printf("%d%d"[n:])`:                              "error: .* must be a constant",
		`var args []any; t.Printf("", args[:n]...)`:         "error: .*interfaces",
		`gpu.PTX[struct{}](nil, "membar.gl;", "~{memory}")`: `call void asm sideeffect "membar.gl;"`,
		`gpu.PTX[int8](nil, "", "=h")`:                      "error: .* PTX has no register",
		`gpu.PTX[int32](nil, "", "=r,l", x)`:                "error: .* want a number, a bool or a pointer",
		`_ = gpu.Launch(gpu.For(1), nil)`:                   "error: .* gpu.For is not available",
	} {
		snippet.Check(t, compiler.Options{}, snippet.Kernel(body), want)
	}
	snippet.Check(t, compiler.Options{Arch: 21}, snippet.Kernel("t.Any(true)"), "error: .* Thread.Any needs sm_30 or later, not sm_21")
}

func TestInliningHasLimits(t *testing.T) {
	calls := func(depth, width int) string {
		var source strings.Builder
		for i := range depth {
			fmt.Fprintf(&source, "func f%d(p *int32) { *p++; %s }\n", i, strings.Repeat(fmt.Sprintf("f%d(p);", i+1), width))
		}
		return fmt.Sprintf("%sfunc f%d(*int32) {}%s", &source, depth, snippet.Kernel("f0(&x[0])"))
	}
	snippet.Check(t, compiler.Options{}, calls(1100, 1), `error: .* nested more than 1000 deep(?s:.*)\(\d+ more\)\n\tin kernel K`)
	snippet.Check(t, compiler.Options{}, calls(60, 2), "error: .* more than 1000000 operations")
}
