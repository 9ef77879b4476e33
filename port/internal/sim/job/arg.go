package job

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sworn/sworn/port/internal/ptx"
	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/ieee"
)

// MaxBuffer is the size of the largest buffer, in bytes.
const MaxBuffer = 1 << 30

// An Arg is a scalar, or a buffer whose address the kernel gets.
type Arg struct {
	Type   ptx.Type // of the scalar or of an element
	Buffer bool
	Data   []byte
	Lead   int // bytes of a buffer that lie before the address which the kernel gets
}

// ParseArg reads "u32:7", "u32[16]", "f32[]:1,2.5" or "u8[]:@path". A buffer with
// both a length and values is zero after them.
func ParseArg(text string, readFile func(path string) ([]byte, error)) (Arg, error) {
	head, values, hasValues := strings.Cut(text, ":")
	name, length, isBuffer := strings.Cut(head, "[")
	t, _ := ptx.ParseType(name)
	if t.Kind != ptx.Unsigned && t.Kind != ptx.Signed && t.Kind != ptx.Float {
		return Arg{}, errors.New("an argument starts with u8 to u64, s8 to s64, f16, f32 or f64, as in u32:7, u32[16] or f32[]:1,2.5")
	}
	arg := Arg{Type: t, Buffer: isBuffer}
	var err error
	switch path, isFile := strings.CutPrefix(values, "@"); {
	case !isBuffer:
		arg.Data, err = appendValue(nil, t, values)
		return arg, err
	case isFile:
		if arg.Data, err = readFile(path); err == nil && len(arg.Data)%t.Size() != 0 {
			err = fmt.Errorf("%s has %d bytes, which is no whole number of %v values", path, len(arg.Data), t)
		}
	case values != "":
		arg.Data, err = appendValues(t, values)
	}
	if err != nil || length == "]" && hasValues {
		return arg, err
	}
	digits, closed := strings.CutSuffix(length, "]")
	count, err := strconv.ParseUint(digits, 10, 64)
	switch {
	case !closed || errors.Is(err, strconv.ErrSyntax):
		return Arg{}, fmt.Errorf("a buffer needs a length or values, as in %v[16] or %v[]:1,2", t, t)
	case count > MaxBuffer/uint64(t.Size()):
		return Arg{}, fmt.Errorf("a buffer can have at most %d MiB", MaxBuffer>>20)
	case int(count)*t.Size() < len(arg.Data):
		return Arg{}, fmt.Errorf("%d values do not fit in %d elements", len(arg.Data)/t.Size(), count)
	}
	data := make([]byte, int(count)*t.Size())
	copy(data, arg.Data)
	arg.Data = data
	return arg, nil
}

func appendValues(t ptx.Type, list string) (data []byte, err error) {
	for text := range strings.SplitSeq(list, ",") {
		if data, err = appendValue(data, t, strings.TrimSpace(text)); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func appendValue(data []byte, t ptx.Type, text string) ([]byte, error) {
	base := 10 // so that a leading zero does not mean octal
	if strings.ContainsAny(text, "xXbB") {
		base = 0
	}
	var bits uint64
	var err error
	switch t.Kind {
	case ptx.Float:
		var x float64
		x, err = strconv.ParseFloat(text, max(t.Bits, 32))
		bits = ieee.Format(t.Bits).Round(x, ieee.Nearest)
		if math.IsNaN(x) && t.Bits == 64 {
			bits = 0x7ff8 << 48 // Go's own has a payload
		}
	case ptx.Signed:
		var n int64
		n, err = strconv.ParseInt(text, base, t.Bits)
		bits = uint64(n)
	default:
		bits, err = strconv.ParseUint(text, base, t.Bits)
	}
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a value of type %v", text, t)
	}
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Size()], nil
}

// Format returns the first value in data, as ParseArg would read it.
func Format(t ptx.Type, data []byte) string {
	bits := engine.Get(data[:t.Size()], t.Kind == ptx.Signed)
	switch t.Kind {
	case ptx.Float:
		return strconv.FormatFloat(ieee.Format(t.Bits).Value(bits), 'g', -1, max(t.Bits, 32))
	case ptx.Signed:
		return strconv.FormatInt(int64(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

// String shows a scalar, or a buffer's type and length.
func (a Arg) String() string {
	if a.Buffer {
		return fmt.Sprintf("%v[%d]", a.Type, len(a.Data)/a.Type.Size())
	}
	return fmt.Sprintf("%v:%s", a.Type, Format(a.Type, a.Data))
}
