// Package outcome is the vocabulary that the rest of the harness shares: what
// a command did, and what a witness may be expected to do.
package outcome

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
)

// The statuses that are not an exit status.
const (
	Timeout = "timeout"
	Flood   = "flood"
	Panic   = "panic"
)

// MaxOutput bounds stdout, stderr and the files of one command, each.
const MaxOutput = 16 << 20

// Result is what one command did. It converts to oracle.Result, which
// documents the fields.
type Result struct {
	Status  string
	Stdout  []byte
	Stderr  []byte
	Files   map[string][]byte
	Removed []string
}

// CutShort reports that the harness stopped the command. How far it had come
// is chance, so such a result has a status and nothing else.
func (r Result) CutShort() bool { return r.Status == Timeout || r.Status == Flood }

// Equal reports whether two results are the same in every byte.
func (r Result) Equal(other Result) bool {
	return r.Status == other.Status && bytes.Equal(r.Stdout, other.Stdout) && bytes.Equal(r.Stderr, other.Stderr) &&
		maps.EqualFunc(r.Files, other.Files, bytes.Equal) && slices.Equal(r.Removed, other.Removed)
}

// Rewrite returns r with edit applied to every part that has content.
func (r Result) Rewrite(edit func(part string, data []byte) []byte) Result {
	r.Stdout, r.Stderr = edit(PartStdout, r.Stdout), edit(PartStderr, r.Stderr)
	r.Files = maps.Clone(r.Files)
	for name, data := range r.Files {
		r.Files[name] = edit(FilePrefix+name, data)
	}
	return r
}

// Digest returns the first 20 hex digits of the SHA-256 of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:10])
}

// Replace returns r with every old in its output spelt new.
func (r Result) Replace(old, new string) Result {
	if old == new {
		return r
	}
	return r.Rewrite(func(_ string, data []byte) []byte {
		if !bytes.Contains(data, []byte(old)) {
			return data
		}
		return bytes.ReplaceAll(data, []byte(old), []byte(new))
	})
}

// Relocate hides the working folder's path, which is the harness's choice and
// differs from run to run.
func (r Result) Relocate(dir string) Result { return r.Replace(dir, "$WORK") }
