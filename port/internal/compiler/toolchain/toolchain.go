// Package toolchain finds and runs the LLVM programs that turn LLVM IR into PTX or SPIR-V.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sworn/sworn/port/internal/compiler/ir"
)

// Variable names a folder in which the programs are looked for before PATH.
const Variable = "GOKERN_LLVM"

// A Step is one program, which reads standard input and writes standard output.
type Step struct {
	Name string // of the phase
	Tool string
	Args []string
	Ext  string // for a file that holds its output
}

// Steps returns the chain from LLVM IR to an image. The architecture matters to PTX only.
func Steps(target ir.Target, arch int) []Step {
	if target == ir.SPIRV {
		// The OpenCL driver optimises. LLVM's full pipeline would make integer widths and intrinsics that SPIR-V lacks.
		// PoCL crashes on a loop with two entries.
		return []Step{
			{"optimize", "opt", []string{"-passes=sroa,early-cse,instsimplify,adce,fix-irreducible", "-o", "-"}, ".bc"},
			{"translate", "llvm-spirv", []string{"--spirv-max-version=1.2", "--spirv-fp-contract=off", "-o", "-"}, ".spv"},
		}
	}
	cpu := fmt.Sprintf("-mcpu=sm_%d", arch)
	// Without fusing, every float operation names its rounding, which stops ptxas from fusing too.
	codegen := []string{"-O3", cpu, "-fp-contract=off", "-nvptx-fma-level=0", "-enable-tail-merge=false"}
	if 30 <= arch && arch < 70 {
		codegen = append(codegen, "-mattr=+ptx60") // for barrier.sync, shfl.sync and vote.sync
	}
	return []Step{
		{"optimize", "opt", []string{"-O3", cpu, "-vectorize-slp=false", "-vectorize-loops=false", "-S"}, ".opt.ll"},
		{"codegen", "llc", codegen, ".ptx"},
	}
}

// suffixes follow a program's name, the tested version first.
var suffixes = []string{"-19", "-20", "-21", "", "-18", "-17"}

// Find returns the path of one of LLVM's programs.
func Find(tool string) (string, error) {
	for _, folder := range []string{os.Getenv(Variable), ""} {
		for _, suffix := range suffixes {
			if path, err := exec.LookPath(filepath.Join(folder, tool+suffix)); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%s is not on PATH or in $%s. %s", tool, Variable, advice(tool))
}

func advice(tool string) string {
	if tool == "llvm-spirv" {
		return "Install LLVM's SPIR-V translator 19: apt install llvm-spirv-19, or conda install -c conda-forge llvm-spirv-19"
	}
	return "Install LLVM 19: apt install llvm-19, or conda install -c conda-forge llvm-tools=19"
}

// Run feeds the input to the step's program, and returns its output.
func (s Step) Run(ctx context.Context, input []byte) ([]byte, error) {
	path, err := Find(s.Tool)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, s.Args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		complaint, _, _ := strings.Cut(stderr.String(), "PLEASE submit a bug report")
		return nil, fmt.Errorf("%s: %w (gokern doctor checks the tools)\n%s", path, err, strings.TrimSpace(complaint))
	}
	return output, nil
}

// Build runs all the steps.
func Build(ctx context.Context, target ir.Target, arch int, llvm string) (image []byte, err error) {
	image = []byte(llvm)
	for _, step := range Steps(target, arch) {
		if image, err = step.Run(ctx, image); err != nil {
			return nil, err
		}
	}
	return image, nil
}
