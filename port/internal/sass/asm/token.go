package asm

import (
	"iter"
	"strings"
)

// token is a piece of the source.
type token struct {
	text   string
	offset int
}

// isBlank is true of control characters and, because the original compares
// signed bytes, of everything outside ASCII.
func isBlank(c byte) bool { return int8(c) <= ' ' }

func skipBlanks(text string) string {
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

// trimEnd always keeps the first character.
func trimEnd(text string) string {
	for len(text) > 1 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// wordLength counts the characters before the first blank.
func wordLength(text string) int {
	n := 0
	for n < len(text) && !isBlank(text[n]) {
		n++
	}
	return n
}

// charAt is zero past the end.
func charAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

func (t token) from(i int) token  { return token{t.text[i:], t.offset + i} }
func (t token) upTo(i int) token  { return token{t.text[:i], t.offset} }
func (t token) skipBlanks() token { return t.from(len(t.text) - len(skipBlanks(t.text))) }

func (t token) cut(separator byte) (before, after token) {
	if i := strings.IndexByte(t.text, separator); i >= 0 {
		return t.upTo(i), t.from(i + 1)
	}
	return t, t.from(len(t.text))
}

// uncommented yields the pieces of each line that are outside comments, with
// the line's number. Quirk comment-splits: each piece counts as a line.
func uncommented(source string) iter.Seq2[int, token] {
	return func(yield func(int, token) bool) {
		inComment := false
		for number, rest := 1, (token{text: source}); rest.text != ""; number++ {
			var line token
			size := len(rest.text)
			line, rest = rest.cut('\n')
			hasNewline := len(line.text) < size
			for {
				if inComment {
					end := strings.Index(line.text, "*/")
					// Quirk last-line-comment: without a newline, what follows is lost.
					if end < 0 || !hasNewline {
						break
					}
					line = line.from(end + 2)
				}
				start := commentStart(line.text)
				if !yield(number, line.upTo(start)) {
					return
				}
				if inComment = charAt(line.text, start+1) == '*'; !inComment {
					break
				}
				line = line.from(start + 2)
			}
		}
	}
}

// commentStart returns the text's length if there is no comment.
func commentStart(text string) int {
	for i := 0; ; i++ {
		slash := strings.IndexByte(text[i:], '/')
		if slash < 0 {
			return len(text)
		}
		i += slash
		if next := charAt(text, i+1); next == '/' || next == '*' {
			return i
		}
	}
}
