//go:build !((linux || darwin) && (amd64 || arm64) && !android)

package native

import (
	"fmt"
	"runtime"
)

// Bind fails here, so that a program still builds and runs as plain Go.
func Bind(path string, _ []Symbol) error {
	return fmt.Errorf("cannot load %s on %s/%s", path, runtime.GOOS, runtime.GOARCH)
}
