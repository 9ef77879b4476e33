// Package command is the ptx2sass program as a function.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/sworn/sworn/port/internal/cli"
	"github.com/sworn/sworn/port/internal/translate"
	"github.com/sworn/sworn/port/internal/translate/abort"
	"github.com/sworn/sworn/port/internal/translate/syntax"
)

// Exit statuses beside those of package abort.
const (
	statusUnwritable = 1
	statusUnreadable = 2
)

// maxInput bounds the input, so that an endless one such as /dev/zero ends.
const maxInput = 256 << 20

// Main runs ptx2sass. It is a cli.Tool.
func Main(_ context.Context, call cli.Call) int { return Run("ptx2sass", call) }

// Run is Main for a program that was started under the given name.
func Run(program string, call cli.Call) int {
	o := parseOptions(call.Args)
	if o.help {
		fmt.Fprint(call.Stdout, o.usage(program))
		return 0
	}
	sass, err := translateFile(call, o)
	var unwritten error
	if sass != nil {
		unwritten = cli.WriteFile(call.Path(o.output), sass)
	}
	if err != nil {
		return Report(call, o.input, err)
	}
	if unwritten != nil {
		fmt.Fprintf(call.Stderr, "ptx2sass: cannot write %s: %v\n", o.output, cause(unwritten))
		return statusUnwritable
	}
	return 0
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func missingOption(line int, option string) error {
	return abort.Site{
		File: "ocelot/tools/PTXToSASSTranslator.cpp", Line: line, Condition: "false",
		Signature: "void PTXToSASSTranslator::translate()",
	}.Error(0, "no "+option+" file is named; see --help")
}

var notLoaded = abort.Site{
	File: "ocelot/ir/implementation/Module.cpp", Line: 480, Condition: "loaded()",
	Signature: "const ir::Module::KernelMap& ir::Module::kernels() const",
}

// translateFile returns what belongs in the output file, or nil.
func translateFile(call cli.Call, o options) ([]byte, error) {
	if o.input == "" {
		return nil, missingOption(20, "input")
	}
	if o.output == "" {
		return nil, missingOption(24, "output")
	}
	file, err := os.Open(call.Path(o.input))
	if err != nil {
		// Quirk missing-input: it is noticed only after the output has been begun.
		return []byte(translate.Banner), notLoaded.Error(0, cause(err).Error())
	}
	defer func() { _ = file.Close() }() // it was only read
	source, err := read(file, o.input)
	if err != nil {
		return nil, err
	}
	out, err := translate.Source(source)
	return out.SASS, err
}

func read(file *os.File, name string) (syntax.Source, error) {
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), maxInput)))
	}
	if _, err := io.Copy(&text, io.LimitReader(file, maxInput+1)); err != nil {
		return syntax.Source{}, err
	}
	if text.Len() > maxInput {
		return syntax.Source{}, abort.Undefined(0, fmt.Sprintf("the input is larger than %d MiB", maxInput>>20))
	}
	_, err := file.Seek(0, io.SeekStart)
	return syntax.Source{Name: name, Text: text.String(), Piped: err != nil}, nil
}

// Report prints why the translation of a file failed and returns the exit status.
func Report(call cli.Call, input string, err error) int {
	stop, ok := errors.AsType[*abort.Error](err)
	if !ok {
		fmt.Fprintln(call.Stderr, "input in flex scanner failed")
		return statusUnreadable
	}
	place := "ptx2sass: "
	if stop.Line > 0 {
		place += fmt.Sprintf("%s:%d: ", input, stop.Line)
	} else if input != "" {
		place += input + ": "
	}
	if stop.Report == "" {
		fmt.Fprintln(call.Stderr, place+stop.Reason)
		return abort.StatusUndefined
	}
	// The original's reason for an assert is still in its buffer when it aborts,
	// unless stdout is a terminal.
	if stop.IsAssert() && isTerminal(call.Stdout) {
		fmt.Fprintln(call.Stdout, place+stop.Reason)
	}
	fmt.Fprint(call.Stderr, stop.Report)
	return abort.StatusAbort
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
