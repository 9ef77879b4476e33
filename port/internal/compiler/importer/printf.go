package importer

import (
	"fmt"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sworn/sworn/port/internal/compiler/ir"
	"github.com/sworn/sworn/port/internal/compiler/layout"
)

// maxPrintfArgs is CUDA's limit.
const maxPrintfArgs = 32

var directive = regexp.MustCompile(`(?s)%([-+ 0#]*)(\d{0,4})(\.\d{0,4})?(.?)`)

// A conversion is one directive of a format.
type conversion struct{ flags, width, precision, verb string }

func (c conversion) with(verb string) string { return "%" + c.flags + c.width + c.precision + verb }

// printf turns a format of package fmt into one of C, and its operands into what C promotes them to.
func (f *frame) printf(format string, operands []ssa.Value) {
	var args value
	next := 0
	translated := directive.ReplaceAllStringFunc(format, func(text string) string {
		parts := directive.FindStringSubmatch(text)
		c := conversion{parts[1], parts[2], parts[3], parts[4]}
		if c.verb == "%" {
			return "%%"
		}
		if next++; next > len(operands) {
			f.refuse("Printf: %s has no argument", text)
		}
		operand := operands[next-1]
		inC, arg := f.conversion(c, operand)
		if inC == "" && !layout.Is(operand.Type(), types.IsString) {
			f.refuse("Printf: %s cannot print a %v on a device", text, operand.Type())
		}
		args = append(args, arg...)
		return inC
	})
	switch {
	case next < len(operands):
		f.refuse("Printf: the format takes %d arguments, not %d", next, len(operands))
	case len(args) > maxPrintfArgs:
		f.refuse("Printf: a device takes at most %d arguments", maxPrintfArgs)
	case strings.Contains(translated, "\x00"):
		f.refuse("Printf: a device cannot print a NUL")
	}
	f.Emit(ir.Printf, ir.Void, args...).Name = translated
}

// conversion returns C's directive for an operand; it is empty if there is none.
func (f *frame) conversion(c conversion, operand ssa.Value) (string, value) {
	t := operand.Type()
	is := func(kind types.BasicInfo, verbs string) bool {
		return layout.Is(t, kind) && c.verb != "" && strings.Contains(verbs, c.verb)
	}
	if c.verb == "v" {
		c.flags = strings.ReplaceAll(c.flags, "+", "") // it names fields, and adds no sign
	}
	prefix := ""
	if c.flags == "#" && c.width == "" && is(types.IsInteger, "xX") {
		c.flags, prefix = "", "0"+c.verb // C would leave it out for zero
	}
	switch {
	case layout.Is(t, types.IsString):
		if !is(types.IsString, "svq") {
			f.refuse("Printf: %s cannot print a string on a device", c.with(c.verb))
		}
		return strings.ReplaceAll(fmt.Sprintf(c.with(c.verb), f.constantArg(operand, "a string that Printf prints")), "%", "%%"), nil
	case strings.Contains(c.flags, "#"):
		return "", nil
	case is(types.IsBoolean, "tv"):
		word := func(truth bool) *ir.Value { return f.Addr(f.module.Text(ir.Literal, fmt.Sprintf(c.with("t"), truth))) }
		return "%s", value{f.Select(f.scalar(operand), word(true), word(false))}
	case is(types.IsFloat, "eEfFgGv"):
		return c.with(strings.NewReplacer("v", "g", "F", "f").Replace(c.verb)), value{f.resizeFloat(f.scalar(operand), ir.F64)}
	case is(types.IsInteger, "c"):
		return c.with("c"), value{f.Resize(f.scalar(operand), ir.I32, false)}
	case is(types.IsInteger, "dvxXo"):
		inC, arg := f.integerConversion(c, operand)
		return prefix + inC, value{arg}
	}
	return "", nil
}

func (f *frame) integerConversion(c conversion, operand ssa.Value) (string, *ir.Value) {
	x, signed, long := f.scalar(operand), isSigned(operand.Type()), "ll"
	if f.module.Target == ir.SPIRV {
		long = "l"
	}
	switch {
	case c.verb != "d" && c.verb != "v":
		return c.with(long + c.verb), f.Resize(x, ir.I64, false)
	case !signed && x.Type == ir.I64:
		return c.with(long + "u"), x
	}
	return c.with(long + "d"), f.Resize(x, ir.I64, signed)
}
