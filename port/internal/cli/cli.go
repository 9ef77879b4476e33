// Package cli is the calling convention of the port's commands: a tool is a
// function, so main, the replay and tests all call the same code.
package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
)

// Call is everything a tool may use. It converts to and from oracle.Call; the
// commands do not import the harness.
type Call struct {
	Args   []string // without the program's name
	Dir    string   // empty for the process's own directory
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// A Tool runs one command and returns its exit status.
type Tool func(ctx context.Context, call Call) int

// Process returns the call that started this process.
func Process() Call {
	return Call{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
}

// Path resolves a file name from the command line.
func (c Call) Path(name string) string {
	if c.Dir == "" || name == "" || filepath.IsAbs(name) {
		return name
	}
	// Not filepath.Join: cleaning would make "missing/../x" and "file/" exist.
	return c.Dir + string(filepath.Separator) + name
}
