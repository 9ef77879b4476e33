package compiler

import (
	"context"
	"go/parser"
	"go/token"
	"strconv"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/front"
	"github.com/sworn/sworn/port/internal/compiler/toolchain"
	"github.com/sworn/sworn/port/internal/suite/compiler/witness"
)

// fileName is what positions call a corpus file.
const fileName = "kernel.go"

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
	file, err := parser.ParseFile(token.NewFileSet(), fileName, source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		paths = append(paths, path)
	}
	listed := &packages.Package{ID: fileName, PkgPath: "command-line-arguments", GoFiles: []string{fileName}}
	if listed.Imports, err = imports.list(ctx, paths); err != nil {
		return nil, err
	}
	return compiler.LoadListed(listed, map[string][]byte{fileName: source})
}

// imports spares each case a run of the go command, which would cost more than its compilation.
var imports = catalog{known: map[string]*packages.Package{}}

type catalog struct {
	mu    sync.Mutex
	known map[string]*packages.Package
}

func (c *catalog) list(ctx context.Context, paths []string) (map[string]*packages.Package, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := map[string]*packages.Package{}
	for _, path := range paths {
		if c.known[path] == nil {
			listed, err := front.List(ctx, front.Options{Dir: witness.Folder()}, paths...)
			if err != nil {
				return nil, err
			}
			for p := range packages.Postorder(listed) {
				c.known[p.PkgPath] = p
			}
		}
		found[path] = c.known[path]
	}
	return found, nil
}
