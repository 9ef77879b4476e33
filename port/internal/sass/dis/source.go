package dis

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sass/asm"
)

const (
	rawPrefix      = "!RawInstruction"
	declarableBank = 2 // by !Constant2, for all kernels
)

// SourceText is a line that sass2cubin assembles to the word at that address.
func SourceText(word uint64, address uint32) string {
	return function{registers: math.MaxUint32, barriers: math.MaxUint32}.sourceText(word, address)
}

// sourceText is an instruction only if assembling it gives the word again, and
// leaves the function's counts as they are.
func (f function) sourceText(word uint64, address uint32) string {
	if inst := sass.DecodeSource(word, address); inst != nil {
		text := inst.String()
		again, err := asm.AssembleLine(text, address, asm.Options{})
		if err == nil && le.Uint64(again.Code) == word && again.Registers <= f.registers && again.Barriers <= f.barriers {
			return text
		}
	}
	return fmt.Sprintf("%s 0x%08x 0x%08x", rawPrefix, uint32(word), word>>32)
}

// Source prints a cubin as text for sass2cubin. The code comes back byte for
// byte; so does the rest, as far as the directives can express it.
func Source(out io.Writer, data []byte, kernel string) error {
	file, functions, err := open(data, kernel)
	if err != nil {
		return err
	}
	module, err := file.Module()
	if err != nil {
		return err
	}
	kernels := map[string]*cubin.Kernel{}
	for _, k := range module.Kernels {
		kernels[k.Name] = k
	}
	if err := checkExpressible(functions, module.Banks[declarableBank]); err != nil {
		return err
	}
	machine := 32
	if file.Is64 {
		machine = 64
	}
	fmt.Fprintf(out, "!Machine %d\n!Arch sm_%d\n", machine, file.Arch())
	for bank, data := range module.Banks {
		if bank == declarableBank {
			printBank(out, data)
		} else {
			noteLostBank(out, bank, data)
		}
	}
	for _, f := range functions {
		fmt.Fprintf(out, "\n!Kernel %s\n", f.name)
		if k := kernels[f.name]; k != nil {
			printResources(out, f, k)
		}
		printCode(out, f, file.Arch())
		fmt.Fprintln(out, "!EndKernel")
	}
	return nil
}

func checkExpressible(functions []function, bank []byte) error {
	if len(functions) == 0 {
		return errors.New("sass2cubin cannot express a cubin without kernels")
	}
	if len(bank) > asm.MaxBankBytes {
		return fmt.Errorf("sass2cubin cannot express a constant bank of %d bytes", len(bank))
	}
	for _, f := range functions {
		if printable(f.name) != f.name || strings.Contains(f.name, "//") || strings.Contains(f.name, "/*") || len(f.code)%4 != 0 {
			return fmt.Errorf("sass2cubin cannot express the name or the size of kernel %s", printable(f.name))
		}
	}
	return nil
}

func printBank(out io.Writer, bank []byte) {
	if len(bank) == 0 {
		return
	}
	fmt.Fprintf(out, "!Constant2 %#x\n!Constant mixed 0x0", len(bank))
	for at := 0; at+4 <= len(bank); at += 4 {
		separator := ", "
		if at%32 == 0 {
			separator = "\n"
		}
		fmt.Fprintf(out, "%s0x%08x", separator, le.Uint32(bank[at:]))
	}
	fmt.Fprint(out, "\n!EndConstant\n")
	if last := len(bank) - 4; last > 0 && last%4 != 0 {
		fmt.Fprintf(out, "!Constant mixed %#x\n0x%08x\n!EndConstant\n", last, le.Uint32(bank[last:]))
	}
}

func noteLostBank(out io.Writer, bank int, data []byte) {
	if len(data) > 0 {
		fmt.Fprintf(out, "// No directive can express the %d bytes of c[%#x].\n", len(data), bank)
	}
}

func printResources(out io.Writer, f function, k *cubin.Kernel) {
	for bank := 1; bank < cubin.Banks; bank++ { // bank 0 only receives the parameters
		noteLostBank(out, bank, k.Banks[bank])
	}
	if lines, ok := paramDirectives(k); ok {
		fmt.Fprint(out, lines)
	} else {
		fmt.Fprintln(out, "// !Param cannot express this kernel's parameters.")
	}
	for _, d := range []struct {
		name  string
		value uint32
	}{
		{"Shared", k.SharedSize}, {"Local", k.LocalSize}, {"MinStack", k.MinStackSize}, {"MinFrame", k.FrameSize},
		{"RegCount", min(f.registers, asm.MaxRegisters)}, {"BarCount", min(f.barriers, asm.MaxBarriers)},
	} {
		if d.value != 0 {
			fmt.Fprintf(out, "!%s %#x\n", d.name, d.value)
		}
	}
}

// paramDirectives works from offsets, since the file rounds sizes up to words.
func paramDirectives(k *cubin.Kernel) (lines string, ok bool) {
	var b strings.Builder
	var used uint32
	for i, p := range k.Params {
		end := k.ParamSize
		if i+1 < len(k.Params) {
			end = k.Params[i+1].Offset
		}
		size := min(p.Size, end-p.Offset)
		isPacked := func() bool { return p.Offset == used && size%4 == 0 }
		for size%4 != 1 && size > 0 && !isPacked() && asm.AlignParam(used, size) != p.Offset {
			size--
		}
		switch {
		case isPacked():
			fmt.Fprintf(&b, "!Param %d\n", size)
		case asm.AlignParam(used, size) == p.Offset:
			fmt.Fprintf(&b, "!Param E %d\n", size)
		default:
			return "", false
		}
		if used = p.Offset + size; used > asm.MaxParamBytes || size > asm.MaxParamBytes {
			return "", false
		}
	}
	return b.String(), true
}

func printCode(out io.Writer, f function, arch int) {
	code, address := f.code, 0
	for ; address+wordSize <= len(code); address += wordSize {
		word := le.Uint64(code[address:])
		text := f.sourceText(word, uint32(address))
		if strings.HasPrefix(text, rawPrefix) {
			// One blank: two would be an argument.
			text += " // " + Text(word, uint32(address), arch)
		}
		fmt.Fprintf(out, "/*%04x*/ %s\n", address, text)
	}
	if address < len(code) {
		fmt.Fprintf(out, "/*%04x*/ %s 0x%08x\n", address, rawPrefix, le.Uint32(code[address:]))
	}
}
