// Package simtest runs small kernels for the tests of the simulator.
package simtest

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/sim"
	"github.com/sworn/sworn/port/internal/sim/job"
)

// Args parses arguments as gpusim takes them.
func Args(t testing.TB, texts ...string) (args []job.Arg) {
	t.Helper()
	for _, text := range texts {
		arg, err := job.ParseArg(text, os.ReadFile)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		args = append(args, arg)
	}
	return args
}

// Threads returns the launch of one block.
func Threads(count uint32) sim.Launch {
	return sim.Launch{Grid: sim.Dim{X: 1}, Block: sim.Dim{X: count}}
}

// Try runs the only kernel of PTX or SASS text, which must load. Its file is called "k".
func Try(t testing.TB, source string, launch sim.Launch, args ...string) *job.Result {
	t.Helper()
	j := job.Job{Args: Args(t, args...), Launch: launch}
	result, err := j.Run(t.Context(), job.Image{Name: "k", Data: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Run is Try for a kernel that must finish. It returns the words of the first buffer.
func Run(t testing.TB, source string, launch sim.Launch, args ...string) []uint32 {
	t.Helper()
	result := Try(t, source, launch, args...)
	if result.Fault != nil {
		t.Fatal(result.Fault)
	}
	return Words(result.Buffers[0].Data)
}

// Words reads memory as 32-bit values.
func Words(data []byte) (words []uint32) {
	for word := range slices.Chunk(data[:len(data)&^3], 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return words
}

// EachThread checks one word for each thread.
func EachThread(t testing.TB, got []uint32, want func(thread uint32) uint32) {
	t.Helper()
	for i, value := range got {
		if expected := want(uint32(i)); value != expected {
			t.Fatalf("thread %d has %#x, want %#x", i, value, expected)
		}
	}
}

// WantFault checks a fault's kind, and that its message has all the parts.
func WantFault(t testing.TB, fault *sim.Fault, kind sim.FaultKind, parts ...string) {
	t.Helper()
	if fault == nil || fault.Kind != kind {
		t.Fatalf("the fault is %v, want %s", fault, kind)
	}
	WantText(t, fault.Error(), parts...)
}

// WantText checks that a text has all the parts.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
