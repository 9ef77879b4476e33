// Package compiler is the port's side of the kernel compiler's suites. Its tool compiles
// a corpus file, runs the kernels on a device, and reports as package witness does.
package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/internal/cli"
	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/suite/compiler/kernelgen"
)

// Register adds the tool and a generator of its inputs.
func Register(c *oracle.Config) {
	c.Tools["go-kernel"] = func(ctx context.Context, call oracle.Call) int {
		if err := goKernel(ctx, cli.Call(call)); err != nil {
			fmt.Fprintln(call.Stderr, err)
			return 1
		}
		return 0
	}
	c.Generators["go-kernels"] = kernelgen.File
}

// goKernel is "go-kernel DEVICE FILE", where DEVICE is opencl, or sm_NN for the simulator.
func goKernel(ctx context.Context, call cli.Call) (err error) {
	if len(call.Args) != 2 {
		return errors.New("usage: go-kernel opencl|sm_NN FILE")
	}
	options := compiler.Options{Target: compiler.SPIRV}
	if call.Args[0] != "opencl" {
		options.Target = compiler.PTX
		if options.Arch, err = compiler.ParseArch(call.Args[0]); err != nil {
			return err
		}
	}
	source, err := os.ReadFile(call.Path(call.Args[1]))
	if err != nil {
		return err
	}
	program, err := Build(ctx, source, options)
	if err != nil {
		return err
	}
	return program.Run(call.Stdout)
}
