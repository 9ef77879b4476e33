package driver

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sworn/sworn/port/driver"
)

// line is the unread words of one call. It keeps the first error.
type line struct {
	words []string
	err   error
}

func (l *line) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

func (l *line) word() string {
	if len(l.words) == 0 {
		l.fail(errors.New("a word is missing"))
		return ""
	}
	word := l.words[0]
	l.words = l.words[1:]
	return word
}

func (l *line) parseNumber(word string) int {
	n, err := strconv.ParseInt(word, 0, 0)
	l.fail(err)
	return int(n)
}

func (l *line) number() int { return l.parseNumber(l.word()) }

func (l *line) dim() (d driver.Dim) {
	_, err := fmt.Sscanf(l.word(), "%d,%d,%d", &d.X, &d.Y, &d.Z)
	l.fail(err)
	return d
}

// bytes reads "=" and hexadecimal digits.
func (l *line) bytes() []byte {
	data, err := hex.DecodeString(strings.TrimPrefix(l.word(), "="))
	l.fail(err)
	return data
}

// address reads NAME, NAME+OFFSET or a number.
func (l *line) address(pointers map[string]driver.Ptr) driver.Ptr {
	name, offset, added := strings.Cut(l.word(), "+")
	if name != "" && '0' <= name[0] && name[0] <= '9' {
		return driver.Ptr(l.parseNumber(name))
	}
	address := lookUp(l, pointers, name)
	if added {
		address += driver.Ptr(l.parseNumber(offset))
	}
	return address
}

// stream takes a last word "@NAME", if there is one.
func (l *line) stream(streams map[string]*driver.Stream) *driver.Stream {
	last := len(l.words) - 1
	if last < 0 || l.words[last][0] != '@' {
		return nil
	}
	name := l.words[last][1:]
	l.words = l.words[:last]
	return lookUp(l, streams, name)
}

func lookUp[T any](l *line, named map[string]T, name string) T {
	value, ok := named[name]
	if !ok {
		l.fail(fmt.Errorf("no call has made %q", name))
	}
	return value
}
