package outcome

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The names of a result's parts. A file's part is FilePrefix and its path.
const (
	PartStatus = "status"
	PartStdout = "stdout"
	PartStderr = "stderr"
	PartFiles  = "files"
	FilePrefix = "file:"
)

// Fate says what a command did to a file.
type Fate string

// A stream is always Written.
const (
	Written   Fate = "written"
	Removed   Fate = "removed"
	Untouched Fate = "not written"
)

// Side is one part of one result.
type Side struct {
	Fate Fate
	Data []byte
}

// Difference is a part in which the witness and the port disagree.
type Difference struct {
	Part          string
	Witness, Port Side
}

// Differences lists the parts that differ: status, stdout, stderr, then files by name.
func Differences(witness, port Result) []Difference {
	var found []Difference
	add := func(part string, w, p Side) {
		if w.Fate != p.Fate || !bytes.Equal(w.Data, p.Data) {
			found = append(found, Difference{part, w, p})
		}
	}
	add(PartStatus, Side{Written, []byte(witness.Status + "\n")}, Side{Written, []byte(port.Status + "\n")})
	if witness.CutShort() || port.CutShort() {
		return found
	}
	add(PartStdout, Side{Written, witness.Stdout}, Side{Written, port.Stdout})
	add(PartStderr, Side{Written, witness.Stderr}, Side{Written, port.Stderr})
	names := slices.Concat(slices.Collect(maps.Keys(witness.Files)), slices.Collect(maps.Keys(port.Files)), witness.Removed, port.Removed)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		add(FilePrefix+name, witness.file(name), port.file(name))
	}
	return found
}

func (r Result) file(name string) Side {
	if data, ok := r.Files[name]; ok {
		return Side{Written, data}
	}
	if _, ok := slices.BinarySearch(r.Removed, name); ok {
		return Side{Fate: Removed}
	}
	return Side{Fate: Untouched}
}

// CheckPartPattern refuses a pattern that MatchPart could never match.
func CheckPartPattern(pattern string) error {
	glob, isFile := strings.CutPrefix(pattern, FilePrefix)
	if isFile && doublestar.ValidatePattern(glob) || slices.Contains([]string{PartStatus, PartStdout, PartStderr, PartFiles}, pattern) {
		return nil
	}
	return fmt.Errorf("%q is not a part: want status, stdout, stderr, files or file:GLOB", pattern)
}

// MatchPart reports whether pattern, as a suite or a ledger spells it, names part.
func MatchPart(pattern, part string) bool {
	name, isFile := strings.CutPrefix(part, FilePrefix)
	if !isFile {
		return pattern == part
	}
	glob, ok := strings.CutPrefix(pattern, FilePrefix)
	return pattern == PartFiles || ok && doublestar.MatchUnvalidated(glob, name)
}
