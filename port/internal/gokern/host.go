package gokern

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sworn/sworn/port/internal/cli"
	"github.com/sworn/sworn/port/internal/gokern/header"
	"github.com/sworn/sworn/port/internal/gokern/plan"
)

func (p *goPackage) programName() string {
	if p.ImportPath == looseFile {
		return strings.TrimSuffix(p.GoFiles[0], ".go")
	}
	return filepath.Base(p.Dir)
}

// host is the step that builds the program. The generated files reach the Go tool
// as an overlay, so the source folders stay as they are.
type host struct {
	*session
	step     plan.Step
	places   []string // where each of the step's first inputs seems to be
	operands []string
}

// buildProgram reports whether it built, and did not just show its plan.
func (s *session) buildProgram(ctx context.Context, pattern, output string) (built bool, err error) {
	if err := s.chooseTargets(bothTargets); err != nil {
		return false, err
	}
	packages, err := s.list(ctx, pattern)
	if err != nil {
		return false, err
	}
	root, err := only(packages, pattern)
	if err != nil {
		return false, err
	}
	if root.Name != "main" && output != "" {
		return false, fmt.Errorf("%s is not a main package; for its device code use \"gokern build --device-only\"", pattern)
	}
	h := &host{session: s, operands: []string{pattern}}
	h.step = plan.Step{Phase: "link", Target: "host", Output: cmp.Or(output, root.programName()), Run: h.run}
	source := &plan.Step{Phase: "input", Output: pattern}
	for _, p := range packages {
		if !p.local() || !p.hasKernels() {
			continue
		}
		d := s.newDevice(p, pattern)
		h.step.Inputs = append(h.step.Inputs, d.bundle(), d.launchers(false))
		h.places = append(h.places, filepath.Join(p.Dir, header.BundleFile), filepath.Join(p.Dir, header.GoFile))
		if p == root {
			source = d.input
		}
		if p.ImportPath == looseFile {
			h.operands = append(h.operands, strings.TrimSuffix(pattern, filepath.Base(pattern))+header.GoFile)
		}
	}
	h.step.Inputs = append(h.step.Inputs, source)
	if output != "" {
		h.operands = append([]string{"-o", output}, h.operands...)
	}
	h.step.Command = h.command(overlayFile)
	files, err := s.produce(ctx, &h.step)
	return files != nil, err
}

const overlayFile = "overlay.json"

func (h *host) command(overlay string) []string {
	return slices.Concat([]string{"go", "build", "-overlay", overlay}, h.goFlags(), h.operands)
}

func (h *host) run(ctx context.Context, inputs [][]byte) (_ []byte, err error) {
	dir, err := filepath.Abs(h.call.Path(tempsFolder))
	if !h.saveTemps {
		dir, err = os.MkdirTemp("", "gokern-")
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	if err != nil {
		return nil, err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for i, place := range h.places {
		overlay.Replace[place] = filepath.Join(dir, h.step.Inputs[i].Output)
		if err := cli.WriteFile(overlay.Replace[place], inputs[i]); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, overlayFile)
	if err := cli.WriteFile(path, text); err != nil {
		return nil, err
	}
	command := h.command(path)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.call.Dir, h.call.Stderr, h.call.Stderr
	return nil, statusOf(cmd.Run())
}

// statusOf passes on the status of a child, which has spoken for itself.
func statusOf(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitStatus(128 + int(status.Signal()))
	}
	return exitStatus(exit.ExitCode())
}

func runCommand(call cli.Call, flags *flag.FlagSet) action {
	s := newSession(call, flags)
	device := flags.String("device", "", "set SWORN_DEVICE to `KIND`: cuda, opencl, simulator or plain")
	return func(ctx context.Context, operands []string) (err error) {
		dir, err := os.MkdirTemp("", "gokern-")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		program := filepath.Join(dir, "program")
		if built, err := s.buildProgram(ctx, packageOperand(operands), program); !built {
			return err
		}
		cmd := exec.CommandContext(ctx, program, operands[min(1, len(operands)):]...)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Dir, call.Stdin, call.Stdout, call.Stderr
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
		if *device != "" {
			cmd.Env = append(cmd.Environ(), "SWORN_DEVICE="+*device)
		}
		return statusOf(cmd.Run())
	}
}
