//go:build (linux || darwin) && (amd64 || arm64) && !android

package native

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// Bind loads a library, which stays loaded, and fills in the symbols.
func Bind(path string, symbols []Symbol) error {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	for _, s := range symbols {
		address, err := purego.Dlsym(library, s.Name)
		switch {
		case err == nil:
			purego.RegisterFunc(s.Func, address)
		case !s.Optional:
			return fmt.Errorf("%s has no %s", path, s.Name)
		}
	}
	return nil
}
