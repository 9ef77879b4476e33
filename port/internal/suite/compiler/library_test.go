package compiler

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// inexact are the functions that reach math.Exp, whose assembly on amd64 rounds the last
// bit in its own way. docs/gokern.md lists them.
var inexact = []string{"Exp", "Pow", "Sinh", "Cosh", "Tanh", "Erf", "Erfc", "Gamma"}

// libraryKernels calls every exported function of a package, each in a kernel of its own.
func libraryKernels(t *testing.T, path string) []byte {
	pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", nil).Import(path)
	if err != nil {
		t.Fatal(err)
	}
	source := fmt.Appendf(nil, "package main\n\nimport (\n%q\n%q\n)\n", path, "github.com/sworn/sworn/port/gpu")
	for _, name := range pkg.Scope().Names() {
		function, ok := pkg.Scope().Lookup(name).(*types.Func)
		if !ok || !function.Exported() {
			continue
		}
		var fills, params, args, results, values []string
		for i, param := range slices.Collect(function.Signature().Params().Variables()) {
			fills, params = append(fills, fmt.Sprintf("p%d=[32]%s", i, fillFor(name, param))), append(params, fmt.Sprintf("p%d []%v", i, param.Type()))
			args = append(args, fmt.Sprintf("p%d[i]", i))
		}
		var stores strings.Builder
		for i, result := range slices.Collect(function.Signature().Results().Variables()) {
			kind := result.Type().String()
			if slices.Contains(inexact, name) {
				kind = "float32"
			}
			fills, results, values = append(fills, fmt.Sprintf("r%d=[32]", i)), append(results, fmt.Sprintf("r%d []%s", i, kind)), append(values, fmt.Sprint("v", i))
			fmt.Fprintf(&stores, "r%d[i] = %s(v%[1]d)\n", i, kind)
		}
		source = fmt.Appendf(source, "\n//gpu:kernel\n//trial:run block=32 %s\nfunc %s(t gpu.Thread, %s) {\ni := t.GlobalID()\n%s := %s.%[2]s(%[6]s)\n%s}\n",
			strings.Join(fills, " "), name, strings.Join(slices.Concat(params, results), ", "), strings.Join(values, ", "), pkg.Name(), strings.Join(args, ", "), &stores)
	}
	return source
}

func fillFor(function string, param *types.Var) string {
	switch name := param.Name(); {
	case name == "carry" || name == "borrow":
		return "0..1"
	case name == "n" && function != "Pow10", name == "hi":
		return "0..5"
	case name == "y" && (strings.HasPrefix(function, "Div") || strings.HasPrefix(function, "Rem")):
		return "6..99999"
	case slices.Contains([]string{"Log", "Log10", "Lgamma", "Y0", "Y1", "Yn"}, function): // amd64's Log is wrong for subnormals
		return "-1..1000"
	case strings.HasSuffix(function, "bits"): // of a NaN, they are open
		return "0..99999"
	}
	return "any"
}

func TestEveryFunctionOfTheLibrary(t *testing.T) {
	need(t, ptx)
	for _, path := range []string{"math", "math/bits"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			source := libraryKernels(t, path)
			agree(t, source, ptx, plainReport(t, source))
			validate(t, build(t, source, spirv).Image, "spirv-val")
		})
	}
}
