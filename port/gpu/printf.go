package gpu

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// Printf prints through the device's printf. The format is a constant, and the
// arguments are numbers, bools or constant strings. The verbs are fmt's %d %x %X %o
// %c %e %E %f %g %G %s %t and %v, with flags, width and precision.
//
// Where C and Go differ, it follows C, also as plain Go: %g and %v print six
// significant digits of a float, infinities and NaN are inf and nan, %x and %o
// print a negative number in two's complement, and %c prints one byte.
func (t Thread) Printf(format string, args ...any) {
	operands := make([]any, len(args))
	for i, arg := range args {
		operands[i] = cOperand{reflect.ValueOf(arg)}
	}
	text := fmt.Sprintf(format, operands...)
	l := t.state.block.launch
	l.printing.Lock()
	defer l.printing.Unlock()
	fmt.Fprint(l.Stdout, text)
}

// A cOperand formats as a device does; in particular it calls no String method.
type cOperand struct{ value reflect.Value }

func (o cOperand) Format(state fmt.State, verb rune) {
	format, v := fmt.FormatString(state, verb), o.value
	switch {
	case v.CanFloat():
		formatFloat(state, verb, v.Float())
	case verb == 'c' && v.CanInt():
		formatText(state, string([]byte{byte(v.Int())}))
	case verb == 'c' && v.CanUint():
		formatText(state, string([]byte{byte(v.Uint())}))
	case v.CanInt() && (verb == 'x' || verb == 'X' || verb == 'o'):
		fmt.Fprintf(state, format, uint64(v.Int())&(math.MaxUint64>>(64-v.Type().Bits())))
	case v.CanInt():
		fmt.Fprintf(state, format, v.Int())
	case v.CanUint():
		fmt.Fprintf(state, format, v.Uint())
	case v.Kind() == reflect.Bool:
		fmt.Fprintf(state, format, v.Bool())
	case v.Kind() == reflect.String:
		fmt.Fprintf(state, format, v.String())
	default:
		fmt.Fprintf(state, format, v)
	}
}

func formatFloat(state fmt.State, verb rune, x float64) {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		text := "inf"
		if math.IsNaN(x) {
			text = "nan"
		}
		if verb == 'E' || verb == 'G' {
			text = strings.ToUpper(text)
		}
		if x < 0 {
			text = "-" + text
		} else if state.Flag('+') {
			text = "+" + text
		}
		formatText(state, text)
		return
	}
	format := strings.TrimSuffix(fmt.FormatString(state, verb), string(verb))
	if _, ok := state.Precision(); !ok {
		format += ".6"
	}
	if verb == 'v' {
		verb = 'g'
	}
	fmt.Fprintf(state, format+string(verb), x)
}

func formatText(state fmt.State, text string) {
	width, _ := state.Width()
	if state.Flag('-') {
		width = -width
	}
	fmt.Fprintf(state, "%*s", width, text)
}
