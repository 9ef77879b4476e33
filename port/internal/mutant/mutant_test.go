package main

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const module = `
-- go.mod --
module example
go 1.26
-- clamp.go --
package example

const limit = 9

func Clamp(n int) int {
	if n > limit && true {
		n = limit
	}
	return n + len(make([]byte, 0, 8))
}

func Untested(a, b uint8) uint8 { return a | b }
-- clamp_test.go --
package example

import "testing"

func TestGolden(t *testing.T) {
	t.Run("suite", func(t *testing.T) {
		if Clamp(3) != 3 || Clamp(12) != 9 {
			t.Fail()
		}
	})
}
`

func TestSurvivorsAreTheUntestedAndTheEquivalent(t *testing.T) {
	dir := t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(module)))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	all, err := findFaults(t.Context(), dir, []area{{"example", []string{"."}, regexp.MustCompile(`^$`), "suite"}})
	if err != nil {
		t.Fatal(err)
	}
	faults := draw(all, 100, 1)
	if err := replayAll(t.Context(), dir, ".", faults, 2); err != nil {
		t.Fatal(err)
	}
	var survivors []string
	for _, f := range faults {
		if !f.caught {
			survivors = append(survivors, f.becomes)
		}
	}
	if want := []string{"(n) >= (limit)", "(n) - (len(make([]byte, 0, 8)))", "(a) & (b)"}; !slices.Equal(survivors, want) {
		t.Errorf("survivors: %q, want %q", survivors, want)
	}
	var out bytes.Buffer
	if got := summarize(&out, faults); got != 62.5 || !strings.Contains(out.String(), "survived clamp.go:12: a | b  ->  (a) & (b)") {
		t.Errorf("caught %v%%, want 62.5%%:\n%s", got, &out)
	}

	if err := replayAll(t.Context(), dir, ".", []*fault{{id: 1, file: all[0].file, area: &area{suites: "no-such-suite"}}}, 1); err == nil {
		t.Error("a replay that runs no suite was accepted")
	}
}
