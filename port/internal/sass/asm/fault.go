package asm

// reporter decides what a fault does to the run.
type reporter struct {
	name, source string
	here         place
	diagnostics  Diagnostics

	errors, warnings int
	failed           bool // the current line has a fault
	muted            bool // later faults would mostly be echoes
	debugging        bool
	aborted          bool
}

func (r *reporter) failf(format string, args ...any) {
	if r.failed {
		return
	}
	r.showError(format, args...)
	r.errors++
	r.failed, r.aborted = true, r.aborted || r.debugging
}

func (r *reporter) warn(message string) {
	if r.failed {
		return
	}
	r.showWarning(message)
	if r.debugging {
		r.failed, r.aborted = true, true
	}
}

func (r *reporter) err() error {
	if r.errors == 0 && !r.aborted {
		return nil
	}
	return &Error{r.diagnostics, r.aborted || r.debugging}
}
