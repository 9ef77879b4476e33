// Package llvm writes a lowered module as textual LLVM IR.
package llvm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

// A dialect is what differs between the targets.
type dialect struct {
	header           string
	note             string // a format that carries a quoted text into the image
	kernel, external string // calling conventions
	spaces           [5]int // by ir.Space
}

var dialects = map[ir.Target]dialect{
	ir.PTX: {
		header: `target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
`,
		note:   "module asm %s\n",
		kernel: "ptx_kernel ",
		spaces: [...]int{ir.Generic: 0, ir.PrivateSpace: 0, ir.GlobalSpace: 1, ir.ConstantSpace: 1, ir.SharedSpace: 3},
	},
	ir.SPIRV: {
		header: `target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
`,
		note:   "!spirv.SourceExtension = !{!1}\n!1 = !{!%s}\n",
		kernel: "spir_kernel ", external: "spir_func ",
		spaces: [...]int{ir.Generic: 4, ir.PrivateSpace: 0, ir.GlobalSpace: 1, ir.ConstantSpace: 2, ir.SharedSpace: 3},
	},
}

type writer struct {
	dialect
	strings.Builder
	declarations map[string]string // by name
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

// Export returns the module's text. Every kernel must have been lowered.
func Export(m *ir.Module) (string, error) {
	w := &writer{dialect: dialects[m.Target], declarations: map[string]string{}}
	w.printf("%s\n", w.header)
	w.printf(w.note, quote(provenance(m)))
	written := map[*ir.Object]bool{}
	for _, fn := range m.Kernels {
		for _, o := range fn.Objects() {
			if o.Space() != ir.PrivateSpace && !written[o] {
				written[o] = true
				w.variable(o)
			}
		}
	}
	for _, fn := range m.Kernels {
		if err := w.function(fn); err != nil {
			return "", err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.declarations)) {
		w.printf("\n%s", w.declarations[name])
	}
	w.printf("\n")
	return w.String(), nil
}

// provenance names the Go functions in an image, of which inlining leaves no other trace.
func provenance(m *ir.Module) string {
	const longest = 60000 // within one SPIR-V instruction
	functions := map[string]bool{}
	for _, fn := range m.Kernels {
		maps.Copy(functions, fn.Inlined)
	}
	text := strconv.QuoteToASCII("// Go functions: " + strings.Join(slices.Sorted(maps.Keys(functions)), " "))
	return text[1:min(len(text)-1, longest)]
}

func (w *writer) function(fn *ir.Function) error {
	params := make([]string, len(fn.Params))
	for i, p := range fn.Params {
		byValue := ""
		if p.Size > 0 {
			byValue = fmt.Sprintf(" byval({ %s }) align %d", words(p.Size, p.Align), p.Align)
		}
		params[i] = w.typeOf(p.Value) + byValue + " " + w.name(p.Value)
	}
	w.printf("\ndefine %svoid @%s(%s) convergent nounwind {\nentry:\n", w.kernel, fn.Name, strings.Join(params, ", "))
	for _, o := range fn.Objects() {
		if o.Space() == ir.PrivateSpace {
			w.printf("  %s = alloca %s, align %d\n", objectName(o), words(o.Size, o.Align), o.Align)
		}
	}
	w.printf("  br label %%b%d\n", fn.Blocks[0].ID)
	for _, b := range fn.Blocks {
		w.printf("b%d:\n", b.ID)
		for _, v := range b.Values {
			if v.Op.IsGoLevel() {
				return fmt.Errorf("`%v` in %s has not been lowered", v, fn.Name)
			}
			w.instruction(v)
		}
	}
	w.printf("}\n")
	return nil
}

// words is an array type of at least size bytes, and never an empty one, which SPIR-V lacks.
func words(size, align int64) string {
	return fmt.Sprintf("[%d x i%d]", max(1, (size+align-1)/align), 8*align)
}

// quote writes a string in LLVM's syntax.
func quote(s string) string {
	text := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			text = fmt.Appendf(text, "\\%02X", c)
		} else {
			text = append(text, c)
		}
	}
	return string(append(text, '"'))
}

// identifier keeps of a name what LLVM and PTX both allow.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name[:min(len(name), 32)])
}
