package sass

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// String prints the instruction in the dialect that decoded it, with the
// closing semicolon.
func (i *Inst) String() string {
	var b strings.Builder
	if !i.Guard.isDefault {
		b.WriteString("@" + i.guardText() + " ")
	}
	b.WriteString(i.Name)
	for _, name := range i.modifiers {
		b.WriteString("." + name)
	}
	separator := " "
	for n, o := range i.Operands {
		if i.omits(n) {
			continue
		}
		b.WriteString(separator + i.operandText(o))
		separator = ", "
		if o.field.Syntax == SyntaxIndirect {
			separator = " "
		}
	}
	return b.String() + ";"
}

// Mnemonic is the name with its modifiers.
func (i *Inst) Mnemonic() string {
	return strings.Join(append([]string{i.Name}, i.modifiers...), ".")
}

func (i *Inst) guardText() string {
	text := i.operandText(i.Guard)
	if i.dialect == Source {
		return strings.Replace(text, "pt", "P7", 1) // the assembler refuses @pt
	}
	return text
}

// omits reports whether operand n goes unwritten. The assembler can only leave
// out the last operands, and a branch's condition.
func (i *Inst) omits(n int) bool {
	o := i.Operands[n]
	if !o.field.Quiet || !o.isDefault {
		return false
	}
	if i.dialect == Hardware || o.field.Syntax == SyntaxBranch {
		return true
	}
	return o.field.Optional && (n == len(i.Operands)-1 || i.omits(n+1))
}

func (i *Inst) operandText(o Operand) string {
	var text string
	switch o.Kind {
	case KindRegister:
		text = registerText(o.Reg)
	case KindPredicate:
		text = i.predicateText(o.Reg)
	case KindImmediate:
		text = i.numberText(o)
	case KindConstant:
		text = fmt.Sprintf("c[%#x][%s]", o.Bank, i.offsetText(o))
	case KindMemory:
		text = "[" + addressText(o) + "]"
	case KindTarget:
		text = hex(o.Value)
	default:
		text = i.nameText(o)
	}
	text += Parts[o.Part]
	if o.CC {
		text += ".CC"
	}
	if o.Abs {
		text = "|" + text + "|"
	}
	switch {
	case o.Neg:
		return "-" + text
	case o.Not && o.Kind == KindPredicate:
		return "!" + text
	case o.Not:
		return "~" + text
	}
	return text
}

func hex(value int64) string { return fmt.Sprintf("%#x", value) }

func registerText(reg uint8) string {
	if reg == RZ {
		return "RZ"
	}
	return "R" + strconv.Itoa(int(reg))
}

func (i *Inst) predicateText(reg uint8) string {
	switch {
	case reg != PT:
		return "P" + strconv.Itoa(int(reg))
	case i.dialect == Source:
		return "pt"
	}
	return "PT"
}

// offsetText is a constant's place in its bank.
func (i *Inst) offsetText(o Operand) string {
	switch {
	case o.Reg == RZ:
		return hex(o.Value)
	case i.dialect == Source:
		return registerText(o.Reg) + "+" + hex(o.Value) // the assembler finds c[0x0][R1] too short
	}
	return addressText(o)
}

func addressText(o Operand) string {
	switch {
	case o.Value == 0:
		return registerText(o.Reg)
	case o.Reg == RZ:
		return hex(o.Value)
	}
	return registerText(o.Reg) + "+" + hex(o.Value)
}

func (i *Inst) nameText(o Operand) string {
	if names := o.field.Names.in(i.dialect); int(o.Value) < len(names) && names[o.Value] != "" {
		return names[o.Value]
	}
	return "SR" + strconv.Itoa(int(o.Value))
}

func (i *Inst) numberText(o Operand) string {
	if i.dialect == Source {
		return sourceNumber(o)
	}
	switch o.Number {
	case Float32:
		bits := uint32(o.Value)
		return floatText(float64(math.Float32frombits(bits)), bits>>31 != 0, bits>>22&1 != 0)
	case Float64:
		return floatText(math.Float64frombits(uint64(o.Value)), o.Value < 0, o.Value>>51&1 != 0)
	}
	return hex(o.Value)
}

// floatText follows cuobjdump, down to the blank after a name.
func floatText(value float64, negative, quiet bool) string {
	sign := "+"
	if negative {
		sign = "-"
	}
	switch {
	case math.IsInf(value, 0):
		return sign + "INF "
	case math.IsNaN(value) && quiet:
		return sign + "QNAN "
	case math.IsNaN(value):
		return sign + "SNAN "
	case math.Abs(value) >= 1e9:
		return strconv.FormatFloat(value, 'e', 20, 64)
	}
	return strconv.FormatFloat(value, 'g', 20, 64)
}

// sourceNumber avoids a minus sign, which the assembler takes for an operator.
func sourceNumber(o Operand) string {
	single := float64(math.Float32frombits(uint32(o.Value)))
	switch width := o.field.Bits.Width(); {
	case o.Number == Float64:
		return hex(int64(uint64(o.Value) >> (64 - width)))
	case o.Number != Float32:
		return hex(int64(uint32(o.Value)))
	case single == 0 || math.IsInf(single, 0) || math.IsNaN(single):
		return hex(o.Value >> (32 - width))
	}
	return "F" + strconv.FormatFloat(single, 'g', -1, 32)
}

// String names a single form; the empty set is the operand as such.
func (f Form) String() string {
	names := [...]string{"present", "negated", "absolute", "inverted", ".CC", "part", "constant", "immediate", "register"}
	return names[bits.Len16(uint16(f))]
}

// withNVIDIASpelling writes SR_Tid_X as SR_TID.X.
func withNVIDIASpelling(source []string) *Names {
	n := &Names{Source: source}
	for _, name := range n.Source {
		if stem, axis, ok := strings.Cut(name, "id_"); ok {
			name = stem + "id." + axis
		}
		n.Hardware = append(n.Hardware, strings.ToUpper(name))
	}
	return n
}
