package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// switchVariable holds the number of the one fault that is on.
const switchVariable = "SWORN_MUTANT"

// plant writes the faulty sources into dir, and returns the file for go's -overlay.
func plant(dir string, faults []*fault) (string, error) {
	byFile, texts := map[*sourceFile][]*fault{}, map[string]string{}
	for _, f := range faults {
		byFile[f.file] = append(byFile[f.file], f)
	}
	for file, faults := range byFile {
		texts[file.path] = insert(string(file.text), faults)
		texts[filepath.Join(filepath.Dir(file.path), "planted_fault.go")] = fmt.Sprintf(
			"package %s\nimport (\"os\"; \"strconv\")\nvar plantedFault, _ = strconv.Atoi(os.Getenv(%q))\n", file.packageName, switchVariable)
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range texts {
		overlay.Replace[path] = filepath.Join(dir, strconv.Itoa(len(overlay.Replace))+".go")
		if err := os.WriteFile(overlay.Replace[path], []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o666)
}

// insert relies on the faults' order, which is that of the syntax tree: outer first.
func insert(source string, faults []*fault) string {
	type insertion struct {
		at, order int
		text      string
	}
	var insertions []insertion
	for i, f := range faults {
		on := fmt.Sprintf("(plantedFault == %d)", f.id)
		insertions = append(insertions, insertion{f.start, i, strings.ReplaceAll(f.before, switchMark, on)}, insertion{f.end, -1 - i, f.after})
	}
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(a.at-b.at, a.order-b.order) })
	var out strings.Builder
	from := 0
	for _, in := range insertions {
		out.WriteString(source[from:in.at] + in.text)
		from = in.at
	}
	return out.String() + source[from:]
}
