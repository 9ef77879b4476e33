package asm

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"
)

// MaxDiagnostics is how many errors, and how many warnings, are reported.
const MaxDiagnostics = 100

// Severity is the word that follows a diagnostic's position.
type Severity string

// The severities. A note adds a second place to the error before it.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Diagnostic is a message about a place in the source.
type Diagnostic struct {
	File         string
	Line, Column int // from 1; a column counts bytes
	Severity     Severity
	Message      string // what is wrong; then what to do
}

func (d Diagnostic) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s", d.File, d.Line, d.Column, d.Severity, d.Message)
}

// Diagnostics are in the order in which they were found.
type Diagnostics []Diagnostic

// String gives each diagnostic a line.
func (list Diagnostics) String() string {
	var b strings.Builder
	for _, d := range list {
		b.WriteString(d.String() + "\n")
	}
	return b.String()
}

// Error is a refusal.
type Error struct {
	Diagnostics Diagnostics
	Aborted     bool // the original would abort
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Diagnostics.String(), "\n") }

// place is a line's number and an offset in the whole source.
type place struct{ line, offset int }

// at returns a token's text, and makes later messages point at its first word.
func (r *reporter) at(t token) string {
	r.here.offset = t.skipBlanks().offset
	return t.text
}

func (r *reporter) failAt(t token, format string, args ...any) {
	if !r.failed {
		r.at(t)
		r.failf(format, args...)
	}
}

func (r *reporter) add(at place, severity Severity, message string) {
	if len(r.diagnostics) == 0 {
		message += formatHint(r.source)
	}
	column := at.offset - strings.LastIndexByte(r.source[:at.offset], '\n')
	r.diagnostics = append(r.diagnostics, Diagnostic{r.name, at.line, column, severity, message})
}

// formatHint names a cause that the first message would only echo.
func formatHint(source string) string {
	switch {
	case strings.HasPrefix(source, elf.ELFMAG):
		return " (this file is a cubin; gpusim dis --source turns it into text)"
	case strings.HasPrefix(source, "\xff\xfe"), strings.HasPrefix(source, "\xfe\xff"):
		return " (this file is UTF-16; save it as UTF-8)"
	case !strings.Contains(source, "\n") && strings.Contains(trimEnd(source), "\r"):
		return " (a carriage return alone ends no line; save the file with LF or CRLF)"
	}
	return ""
}

// wantsError reports whether a fault found now would be shown.
func (r *reporter) wantsError() bool { return !r.failed && !r.muted && r.errors < MaxDiagnostics }

func (r *reporter) showError(format string, args ...any) {
	if r.wantsError() {
		r.add(r.here, SeverityError, fmt.Sprintf(format, args...))
	} else {
		r.note(r.here, "further errors are not shown")
		r.muted = true
	}
}

func (r *reporter) showWarning(message string) {
	if r.warnings++; r.warnings <= MaxDiagnostics || r.debugging {
		r.add(r.here, SeverityWarning, message)
	}
}

// note follows an error that was shown.
func (r *reporter) note(at place, message string) {
	if !r.muted {
		r.add(at, SeverityNote, message)
	}
}

// quote keeps a message short and free of control characters.
func quote(text string) string {
	const limit = 40
	if text = trimEnd(text); len(text) > limit {
		return strconv.Quote(text[:limit]) + "..."
	}
	return strconv.Quote(text)
}
