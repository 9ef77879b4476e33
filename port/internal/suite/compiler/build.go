package compiler

import (
	"context"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/snippet"
	"github.com/sworn/sworn/port/internal/compiler/toolchain"
	"github.com/sworn/sworn/port/internal/suite/compiler/witness"
)

// A Program is a corpus file, compiled.
type Program struct {
	Package *compiler.Package
	Unit    *compiler.Unit
	Image   []byte

	source []byte
	target compiler.Target
}

// Build compiles a Go file that imports only the standard library and the project.
func Build(ctx context.Context, source []byte, options compiler.Options) (p *Program, err error) {
	p = &Program{source: source, target: options.Target}
	if p.Package, err = Load(ctx, source); err != nil {
		return nil, err
	}
	if p.Unit, err = p.Package.Compile(options); err != nil {
		return nil, err
	}
	if p.Image, err = toolchain.Build(ctx, options.Target, options.Arch, p.Unit.LLVM); err != nil {
		return nil, err
	}
	return p, nil
}

// Load is the front end alone.
func Load(ctx context.Context, source []byte) (*compiler.Package, error) {
	return snippet.Load(ctx, witness.Folder(), source)
}
