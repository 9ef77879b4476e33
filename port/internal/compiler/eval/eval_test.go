package eval_test

import (
	"testing"

	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/snippet"
)

func TestInitializers(t *testing.T) {
	for declarations, want := range map[string]string{
		"var v = [2]int8{w + 1, 3}; var w = int8(1)":                         "table 2 align 1 0203",
		"var v [2]int8; func init() { v[1] = 4 }; func init() { v[1] *= 2 }": "table 2 align 1 0008",
		`var v = append([]byte("a"), 'b')`:                                   "table 2 align 1 6162",
		"var v, unused = [1]int8{5}, map[int]int{}":                          "table 1 align 1 05",
		"var v = [1]int{1 / zero}; var zero int":                             "error: .* the initialiser panics: integer divide by zero",
		"var v = make([]byte, size); var size = 1 << 30":                     "error: .* allocates more than",
		"var v [1 << 30]byte":                                                "error: .* is larger than",
		"var v = func() (a [1 << 20]int) { for { a = [1 << 20]int{} } }()":   "error: .* takes more than",
	} {
		snippet.Check(t, compiler.Options{}, declarations+snippet.Kernel("x[0] = int32(v[n])"), want)
	}
}
