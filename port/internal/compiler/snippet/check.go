package snippet

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/compiler"
)

// Check compiles the declarations, and matches a regular expression against the error
// or else the IR and LLVM IR. With "!" in front, they must compile and it must not match.
func Check(t testing.TB, options compiler.Options, declarations, want string) {
	t.Helper()
	unit, err := Compile(t.Context(), declarations, options)
	var got string
	if err != nil {
		got = "error: " + err.Error()
	} else {
		got = unit.IR + unit.LLVM
	}
	pattern, absent := strings.CutPrefix(want, "!")
	if regexp.MustCompile(pattern).MatchString(got) == absent || absent && err != nil {
		t.Errorf("%s\nwant %s\ngot %s", declarations, want, got)
	}
}

// Kernel returns a kernel with this body, for [Check].
func Kernel(body string) string {
	return "\n//gpu:kernel\nfunc K(t gpu.Thread, n int, x []int32) {" + body + "}\n"
}
