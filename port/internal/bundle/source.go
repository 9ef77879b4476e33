package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
)

// Source is the fingerprint of one Go declaration that the images were compiled
// from. A program checks it against its source without a parser, and an edit
// elsewhere in the file leaves it valid.
type Source struct {
	File   string `json:"file"` // relative to the package, with slashes
	Name   string `json:"name"`
	Line   int    `json:"line"`
	Head   string `json:"head"` // the first line
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// Normalize gives a file the line ends that fingerprints are taken with.
func Normalize(file []byte) []byte {
	file = bytes.ReplaceAll(bytes.TrimPrefix(file, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return bytes.Join([][]byte{nil, file, nil}, []byte("\n"))
}

// Fingerprint describes lines first to last, from 1, of a text that comes from
// Normalize. It fails if the text is shorter.
func Fingerprint(text []byte, file, name string, first, last int) (Source, bool) {
	number, start, end := 0, 0, 0
	for line := range bytes.Lines(text) { // line 0 is the one that Normalize adds
		if number == first {
			start = end
		}
		if end += len(line); number == last {
			lines := text[start:end]
			head, _, _ := bytes.Cut(lines, []byte("\n"))
			return Source{File: file, Name: name, Line: first, Head: string(head), Size: len(lines), SHA256: digest(lines)}, true
		}
		number++
	}
	return Source{}, false
}

// In reports whether the declaration is still in text, which comes from Normalize.
func (s Source) In(text []byte) bool {
	head := []byte("\n" + s.Head + "\n")
	for {
		at := bytes.Index(text, head)
		if at < 0 {
			return false
		}
		text = text[at+1:]
		if s.Size >= 0 && s.Size <= len(text) && digest(text[:s.Size]) == s.SHA256 {
			return true
		}
	}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
