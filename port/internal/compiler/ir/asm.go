package ir

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// registerClasses gives the constraint letter for each type that PTX has registers for.
var registerClasses = map[Type]string{Bool: "b", I16: "h", I32: "r", I64: "l", Ptr: "l", F32: "f", F64: "d"}

var operandReference = regexp.MustCompile(`\$(\$|\{:uid\}|\d+|\{\d+\})?`)

// CheckAsm checks inline PTX against its operands. LLVM would crash on much of
// what it refuses.
func CheckAsm(template, constraints string, results []Type, args []*Value) error {
	var list []string
	if constraints != "" {
		list = strings.Split(constraints, ",")
	}
	if len(list) > 0 && list[len(list)-1] == "~{memory}" {
		list = list[:len(list)-1]
	}
	for _, constraint := range list {
		if letter := strings.TrimPrefix(constraint, "="); len(letter) != 1 || !strings.Contains("bhrlfdn", letter) {
			return fmt.Errorf("%q is not a constraint: want one of b, h, r, l, f, d or n, after = for a result", constraint)
		}
	}
	if len(list) != len(results)+len(args) {
		return fmt.Errorf("%d constraints for %d results and %d arguments", len(list), len(results), len(args))
	}
	for i, constraint := range list {
		var prefix string
		var t Type
		if i < len(results) {
			prefix, t = "=", results[i]
		} else {
			arg := args[i-len(results)]
			if constraint == "n" && arg.Op == Const && arg.Type.IsInt() {
				continue
			}
			t = arg.Type
		}
		class, ok := registerClasses[t]
		if !ok {
			return fmt.Errorf("operand $%d is %v, for which PTX has no register", i, t)
		}
		if constraint != prefix+class {
			return fmt.Errorf("operand $%d is %v, so its constraint is %q, not %q", i, t, prefix+class, constraint)
		}
	}
	for _, reference := range operandReference.FindAllString(template, -1) {
		if reference == "$$" || reference == "${:uid}" {
			continue
		}
		if n, err := strconv.Atoi(strings.Trim(reference, "${}")); err != nil || n >= len(list) {
			return fmt.Errorf("%q in the template names none of the %d operands; write $$ for a dollar sign", reference, len(list))
		}
	}
	return nil
}
