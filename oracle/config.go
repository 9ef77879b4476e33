package oracle

import (
	"context"
	"io"
	"math/rand/v2"
)

// Config is what a port supplies to the harness. The zero value serves a port
// that is a plain program.
type Config struct {
	// Tools are run in process when a suite names them; any other name is a program.
	Tools map[string]Tool
	// Renderers make binary files readable in diffs. They never decide a verdict.
	Renderers map[string]Renderer
	// Views name what must still be equal where the ledger accepts a difference.
	Views map[string]View
	// Conditions narrow a ledger entry where its patterns cannot.
	Conditions map[string]Condition
	// Generators make inputs for the fuzz command.
	Generators map[string]Generator
}

// A Tool is a command as a function; it returns the exit status. It must be
// safe to call from several goroutines and should return when ctx is done.
type Tool func(ctx context.Context, call Call) int

// Call is everything a Tool may use. Relative paths in Args are below Dir.
type Call struct {
	Args   []string // without the program's name
	Dir    string
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// A Renderer turns a file's bytes into lines of text.
type Renderer func(data []byte) (string, error)

// A View reduces a result, the witness's or the port's, to the facts that the
// two must share.
type View func(result Result) string

// A Condition reports whether a ledger entry holds for two results that differ.
// The input is nil for a case that is an archive.
type Condition func(input []byte, witness, port Result) bool

// Result is what one command did.
type Result struct {
	// Status is the exit status as a shell reports it ("0", "134"), or
	// "timeout", "flood" or "panic".
	Status string
	Stdout []byte
	Stderr []byte
	// Files holds the files that the command created or changed, by slash-separated path.
	Files map[string][]byte
	// Removed lists the files that the command deleted, sorted.
	Removed []string
}

// A Generator makes one input. All its choices must come from rng.
type Generator func(rng *rand.Rand) []byte
