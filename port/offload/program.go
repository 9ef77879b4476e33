package offload

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"github.com/sworn/sworn/port/driver/plain"
	"github.com/sworn/sworn/port/internal/bundle"
)

// ErrStale marks a launch whose device code was compiled from other source than
// the program around it.
var ErrStale = errors.New("stale device code; run go generate")

// Program is the device code of one package.
type Program struct {
	Bundle []byte
	// Sources holds the files with the kernels' source, as the host compiler saw
	// them. If it is nil, the bundle is taken on trust.
	Sources fs.FS

	once    sync.Once
	decoded *bundle.Bundle
	err     error
}

// Kernel is one kernel of a program.
type Kernel struct {
	Program *Program
	Name    string
	Params  []Param
	Go      plain.Kernel // takes its arguments in the order of Params
}

// Param is the layout of one argument of [Queue.Launch]. A slice or pointer that
// is a Field lies Offset bytes into the nearest value before it.
type Param struct {
	Name   string
	Kind   string // "value", "slice" or "pointer"
	Size   int    // of the value, or of one element
	Field  bool
	Offset int
}

// compiled returns the kernel's entry in the bundle, if that is up to date.
func (k *Kernel) compiled() (*bundle.Kernel, error) {
	p := k.Program
	p.once.Do(func() {
		if p.decoded, p.err = bundle.Decode(p.Bundle); p.err == nil && p.Sources != nil {
			p.err = p.checkSources(k.folder())
		}
	})
	if p.err != nil {
		return nil, p.err
	}
	entry := p.decoded.Kernel(k.Name)
	if entry == nil || !slices.EqualFunc(entry.Params, k.Params, func(a bundle.Param, b Param) bool { return Param(a) == b }) {
		return nil, fmt.Errorf("%w: the bundle does not belong to this launcher", ErrStale)
	}
	return entry, nil
}

func (p *Program) checkSources(folder string) error {
	texts := map[string][]byte{}
	for _, source := range p.decoded.Sources {
		text, seen := texts[source.File]
		if !seen {
			file, err := fs.ReadFile(p.Sources, source.File)
			if err != nil {
				file = builtFrom(filepath.Join(folder, source.File))
			}
			if file != nil {
				text = bundle.Normalize(file)
			}
			texts[source.File] = text
		}
		if text != nil && !source.In(text) {
			return fmt.Errorf("%w: %s in %s has changed", ErrStale, source.Name, source.File)
		}
	}
	return nil
}

// folder returns where the launcher was when the program was built.
func (k *Kernel) folder() string {
	if k.Go == nil {
		return ""
	}
	code := reflect.ValueOf(k.Go).Pointer()
	file, _ := runtime.FuncForPC(code).FileLine(code)
	return filepath.Dir(file)
}

// builtFrom reads a file of another package, which Go cannot embed. It returns
// nil unless the file is still on this machine and older than the program.
func builtFrom(path string) []byte {
	program, err := os.Executable()
	if err != nil || !filepath.IsAbs(path) {
		return nil
	}
	built, err := os.Stat(program)
	if err != nil {
		return nil
	}
	if source, err := os.Stat(path); err != nil || !source.Mode().IsRegular() || source.ModTime().After(built.ModTime()) {
		return nil
	}
	text, _ := os.ReadFile(path) // unreadable is the same as absent
	return text
}
