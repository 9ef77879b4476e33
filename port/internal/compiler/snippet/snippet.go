// Package snippet loads one Go file from memory, for suites and tests.
package snippet

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"strconv"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/front"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// FileName is what positions call the file.
const FileName = "kernel.go"

// Load reads a file that imports only the standard library and this project. The go
// command finds those from dir, a folder of the project.
func Load(ctx context.Context, dir string, source []byte) (*compiler.Package, error) {
	file, err := parser.ParseFile(token.NewFileSet(), FileName, source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		paths = append(paths, path)
	}
	listed := &packages.Package{ID: FileName, PkgPath: "command-line-arguments", GoFiles: []string{FileName}}
	if listed.Imports, err = imports.list(ctx, dir, paths); err != nil {
		return nil, err
	}
	return compiler.LoadListed(listed, map[string][]byte{FileName: source})
}

// imports spares each case a run of the go command, which would cost more than its compilation.
var imports = catalog{known: map[string]*packages.Package{}}

type catalog struct {
	mu    sync.Mutex
	known map[string]*packages.Package
}

func (c *catalog) list(ctx context.Context, dir string, paths []string) (map[string]*packages.Package, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := map[string]*packages.Package{}
	for _, path := range paths {
		if c.known[path] == nil {
			listed, err := front.List(ctx, front.Options{Dir: dir}, paths...)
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

// Compile loads the declarations of a test's file, which may use package gpu and start on line 2.
func Compile(ctx context.Context, declarations string, options compiler.Options) (*compiler.Unit, error) {
	header := fmt.Sprintf("package main; import %q\n", layout.GPU) // an unused import is host code's fault, not a kernel's
	p, err := Load(ctx, "", []byte(header+declarations))
	if err != nil {
		return nil, err
	}
	return p.Compile(options)
}
