// Package witness has the Go tool chain build a corpus file and run its kernels.
package witness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sworn/sworn/port/internal/suite/compiler/trial"
)

// Folder returns this package's folder, in which the go command finds the project's
// packages. Under -trimpath it is the working directory, which must be in the project.
func Folder() string {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return filepath.Dir(file)
	}
	dir, _ := os.Getwd() // if it is gone, the go command says so
	return dir
}

const mainFile = `package main

import (
	"log"
	"os"
	"reflect"
	"time"

	"github.com/sworn/sworn/port/internal/suite/compiler/plain"
)

func main() {
	time.AfterFunc(time.Minute, func() { log.Fatal("the kernels do not end") })
	if err := plain.Run(os.Stdout, %q, map[string]reflect.Value{%s}); err != nil {
		log.Fatal(err)
	}
}
`

// Run writes the report of the source's launches. A file that asks for none is only built.
func Run(ctx context.Context, source []byte, stdout, stderr io.Writer) error {
	launches, err := trial.Parse("kernel.go", source)
	if err != nil {
		return err
	}
	var kernels strings.Builder
	for i, l := range launches {
		if i == 0 || launches[i-1].Kernel != l.Kernel {
			fmt.Fprintf(&kernels, "%q: reflect.ValueOf(%s),", l.Kernel, l.Expr)
		}
	}
	scratch, err := os.MkdirTemp("", "go-kernel")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	// The overlay puts the two files inside the project, where they may import its internals.
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for _, name := range []string{"kernel.go", "main.go"} {
		overlay.Replace[filepath.Join(Folder(), name)] = filepath.Join(scratch, name)
	}
	description, err := json.Marshal(overlay)
	if err != nil {
		return err
	}
	files := map[string][]byte{"kernel.go": source, "main.go": fmt.Appendf(nil, mainFile, source, &kernels), "overlay.json": description}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(scratch, name), content, 0o600); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, "go", "run", "-overlay", filepath.Join(scratch, "overlay.json"), "kernel.go", "main.go")
	cmd.Dir, cmd.Stdout, cmd.Stderr = Folder(), stdout, stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOAMD64=v1") // later levels fuse multiply-add
	return cmd.Run()
}
