package outcome

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// Level says how strictly the port is held to the witness.
type Level string

const (
	// Exact holds the port to the one result that every run gave.
	Exact Level = "exact"
	// OneOf holds it to one of the results seen under Layouts heap layouts.
	OneOf Level = "one-of"
	// Class holds it to one of the statuses seen: the output is too unsteady to list.
	Class Level = "class"
	// Unfrozen marks a step of an optional layer that the witness could not run.
	Unfrozen Level = "unfrozen"
)

// Layouts is how many heap layouts an unstable command is run under.
const Layouts = 24

// Expectation is what the witness did in one step.
type Expectation struct {
	Level   Level
	Results []Result // distinct and sorted; at level Class, statuses alone
}

// Unstable reports that the witness did not always do the same.
func (e Expectation) Unstable() bool { return e.Level == OneOf || e.Level == Class }

// Expect returns the strictest expectation that all the results meet. When
// most layouts give a result of their own, a list would not be complete.
func Expect(seen []Result) Expectation {
	results := distinct(seen)
	switch {
	case len(results) == 1:
		return Expectation{Exact, results}
	case len(results) <= Layouts/2:
		return Expectation{OneOf, results}
	}
	return ExpectClass(results)
}

// ExpectClass returns the expectation that keeps only the statuses.
func ExpectClass(seen []Result) Expectation {
	statuses := make([]Result, len(seen))
	for i, result := range seen {
		statuses[i].Status = result.Status
	}
	return Expectation{Class, distinct(statuses)}
}

// Allows reports whether result meets the expectation.
func (e Expectation) Allows(result Result) bool {
	if e.Level == Class {
		result = Result{Status: result.Status}
	}
	return e.Level == Unfrozen || slices.ContainsFunc(e.Results, result.Equal)
}

// Widen returns an expectation that allows all that e and other allow.
func (e Expectation) Widen(other Expectation) Expectation {
	all := slices.Concat(e.Results, other.Results)
	if e.Level == Class || other.Level == Class {
		return ExpectClass(all)
	}
	return Expect(all)
}

// Next returns the result whose files the script goes on with, if there is one.
func (e Expectation) Next() (Result, bool) {
	if e.Level == Exact || e.Level == OneOf {
		return e.Results[0], true
	}
	return Result{}, false
}

func distinct(results []Result) []Result {
	sorted := slices.SortedFunc(slices.Values(results), func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.Status, b.Status), bytes.Compare(a.Stdout, b.Stdout), bytes.Compare(a.Stderr, b.Stderr),
			slices.Compare(a.Removed, b.Removed), compareFiles(a.Files, b.Files))
	})
	return slices.CompactFunc(sorted, Result.Equal)
}

func compareFiles(a, b map[string][]byte) int {
	names := slices.Sorted(maps.Keys(a))
	order := slices.Compare(names, slices.Sorted(maps.Keys(b)))
	for _, name := range names {
		order = cmp.Or(order, bytes.Compare(a[name], b[name]))
	}
	return order
}
