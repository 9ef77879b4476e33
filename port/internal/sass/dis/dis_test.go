package dis

import (
	"bytes"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/cli"
	"github.com/sworn/sworn/port/internal/cubin"
	"github.com/sworn/sworn/port/internal/sass"
	"github.com/sworn/sworn/port/internal/sass/asm"
	"github.com/sworn/sworn/port/internal/sass/sassgen"
)

func run(t *testing.T, dir string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Main(t.Context(), cli.Call{Args: args, Dir: dir, Stdout: &out, Stderr: &errs})
	return status, out.String(), errs.String()
}

func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	status, stdout, stderr := run(t, dir, args...)
	if status != 0 {
		t.Fatalf("dis %q: status %d: %s", args, status, stderr)
	}
	return stdout
}

func assemble(t testing.TB, source string) *asm.Program {
	t.Helper()
	program, err := asm.Assemble([]byte(source), asm.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return program
}

const sample = `!Constant2 6
!Constant int 2
-1
!EndConstant
!Kernel first
!Param 8
!Shared 0x40
SCHI 0x4, 0x0, 0x0, 0x0, 0x0, 0x0, 0x28
!Label again
S2R R2, SR_Tid_X
!RawInstruction 0x03ffde03 0x48014005
@!P1 BRA !again
!RawInstruction 0xffffffff 0xffffffff
!EndKernel
!Kernel second
EXIT
!RawInstruction 0x04030201
!EndKernel
`

// folder holds the sample as k.cubin, and files that cannot be read.
func folder(t *testing.T) string {
	t.Helper()
	dir, program := t.TempDir(), assemble(t, sample)
	sound := program.Bytes()
	program.Arch = 35
	for name, data := range map[string][]byte{"k.cubin": sound, "short.cubin": sound[:100], "k.sass": []byte(sample), "sm35.cubin": program.Bytes()} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestListing(t *testing.T) {
	const want = `code for sm_30

Function : first
    /*0000*/  SCHI 0x4, 0x0, 0x0, 0x0, 0x0, 0x0, 0x28;             /* 0x2280000000000047 */
    /*0008*/  S2R R2, SR_TID.X;                                    /* 0x2c00000084009c04 */
    /*0010*/  ISUB RZ.CC, c[0x0][0x140], RZ;                       /* 0x4801400503ffde03 */
    /*0018*/  @!P1 BRA 0x8;                                        /* 0x4003ffffa00025e7 */
    /*0020*/  .dword 0xffffffffffffffff;                           /* 0xffffffffffffffff */

Function : second
    /*0000*/  EXIT;                                                /* 0x8000000000001de7 */
    /*0008*/  .byte 0x01;
    /*0009*/  .byte 0x02;
    /*000a*/  .byte 0x03;
    /*000b*/  .byte 0x04;
`
	dir := folder(t)
	if got := succeed(t, dir, "k.cubin"); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := succeed(t, dir, "k.cubin", "--kernel", "second"); strings.Contains(got, "first") || !strings.Contains(got, "EXIT") {
		t.Errorf("one kernel:\n%s", got)
	}
}

func TestSourceGivesTheSameFile(t *testing.T) {
	dir := folder(t)
	source := succeed(t, dir, "--source", "k.cubin")
	if !bytes.Equal(assemble(t, source).Bytes(), read(t, filepath.Join(dir, "k.cubin"))) {
		t.Errorf("another file comes from\n%s", source)
	}
	for _, line := range []string{"S2R R2, SR_Tid_X;", "IADD RZ.CC, -RZ, c[0x0][0x140];", "!RawInstruction 0xffffffff 0xffffffff"} {
		if !strings.Contains(source, line) {
			t.Errorf("no %q in\n%s", line, source)
		}
	}
}

func TestSourceNamesTheBanksThatItLoses(t *testing.T) {
	data := assemble(t, sample).Bytes()
	data = bytes.Replace(data, []byte(".nv.constant2"), []byte(".nv.constant3"), 1)
	data = bytes.Replace(data, []byte(".nv.constant0.first"), []byte(".nv.constant9.first"), 1)
	var source strings.Builder
	if err := Source(&source, data, ""); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"the 6 bytes of c[0x3].\n\n!Kernel first", "bytes of c[0x9].\n!Param 8"} {
		if !strings.Contains(source.String(), want) {
			t.Errorf("no %q in\n%s", want, &source)
		}
	}
}

func TestOneWord(t *testing.T) {
	for args, want := range map[string]string{
		"--word 0x4003ffffa00025e7 --address 0x100": "@!P1 BRA 0xf0;",
		"--word 2C00000084009C04 --source":          "S2R R2, SR_Tid_X;",
		"--word 0x2280000000000047 --arch sm_20":    ".dword 0x2280000000000047;",
		"--word 0x140000000010dc46":                 "LDC.U16 R3, c[0x0][R1];",
		"--word 0x140000000010dc46 --source":        "LDC.U16 R3, c[0x0][R1+0x0];",
		"--word 0x2400000000001c04":                 "PRMT R0, R0, R0, R0;",
		"--word 0x2400000000001c04 --source":        "!RawInstruction 0x00001c04 0x24000000",
	} {
		if got := succeed(t, "", strings.Fields(args)...); got != want+"\n" {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := folder(t)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", 2, "give one cubin"},
		{"k.cubin k.cubin", 2, "give one cubin"},
		{"--word xyz", 2, "16 hexadecimal digits"},
		{"--word 0 --arch sm_35", 2, "want sm_20, sm_21 or sm_30"},
		{"--word 0 k.cubin", 2, "takes no file"},
		{"--address 8 k.cubin", 2, "need --word"},
		{"missing.cubin", 1, "missing.cubin"},
		{"k.sass", 1, "k.sass: not a cubin"},
		{"short.cubin", 1, "short.cubin: damaged cubin"},
		{"sm35.cubin", 1, "the code is for sm_35"},
		{"--kernel third k.cubin", 1, "the file has: first second"},
	} {
		status, stdout, stderr := run(t, dir, strings.Fields(c.args)...)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.want) {
			t.Errorf("%q: status %d, stdout %q, stderr %q; want %d and %q", c.args, status, stdout, stderr, c.status, c.want)
		}
	}
}

func TestRenderShowsSectionsAndInstructions(t *testing.T) {
	text, err := Render(assemble(t, sample).Bytes())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"section .nv.shared.first: SHT_NOBITS, size 0x40", "S2R R2, SR_TID.X;", "00 00 ff ff ff ff", "kernel first: 3 registers", "parameter 0: offset 0x0, size 8"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

// garbled matches what the assembler's quirks turn into no instruction, or into
// one that it would not read: a large thread count, two targets, a target that
// wraps around, and a sign or a tilde that lands on another field.
var garbled = regexp.MustCompile(`BAR\.(ARV|RED).*, (0[xX]\w\w|\d\d)|BRA\S* [0c].*,| 0x[89a-f]\w{7}$|FFMA.*-R\w+, c|SUCLAMP.*~`)

func TestDecodeInvertsEncode(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	decoded := map[string]bool{}
	for range 30_000 {
		address := rng.Uint32N(1<<16) * wordSize
		text := sassgen.Instruction(rng, address)
		if garbled.MatchString(text) {
			continue
		}
		word, _ := asm.Encode(text, address)
		inst := sass.DecodeSource(word, address)
		if inst == nil {
			t.Fatalf("%s is %#016x, which does not decode", text, word)
		}
		if again, ok := asm.Encode(inst.String(), address); !ok || again != word {
			t.Fatalf("%s is %#016x, but %s is %#016x", text, word, inst, again)
		}
		decoded[inst.Name] = true
	}
	if len(decoded) != len(asm.Mnemonics()) {
		t.Errorf("only %d mnemonics were decoded", len(decoded))
	}
}

func TestAnyWordAssemblesAgain(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	rows := sass.Rows()
	for range 20_000 {
		checkWord(t, rows[rng.IntN(len(rows))].Template^rng.Uint64()&rng.Uint64()&rng.Uint64(), rng.Uint32())
	}
}

func FuzzWord(f *testing.F) {
	f.Add(uint64(0x4003ffffa00025e7), uint32(0x18))
	f.Fuzz(checkWord)
}

func checkWord(t *testing.T, word uint64, address uint32) {
	text := SourceText(word, address)
	if again, ok := asm.Encode(text, address); !ok || again != word {
		t.Fatalf("%#016x prints as %s, which is %#016x", word, text, again)
	}
	if text := Text(word, address, 30); !strings.HasSuffix(text, ";") {
		t.Fatalf("%#016x prints as %q", word, text)
	}
}

func TestSourceGivesRandomFilesAgain(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for checked := 0; checked < 300; {
		text := sassgen.Program(rng)
		program, err := asm.Assemble(text, asm.Options{})
		if err != nil || !isOrdinary(program) {
			continue
		}
		checked++
		var source strings.Builder
		if err := Source(&source, program.Bytes(), ""); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		if !bytes.Equal(program.Bytes(), assemble(t, source.String()).Bytes()) {
			t.Fatalf("%s\ngives another file than\n%s", &source, text)
		}
	}
}

// isOrdinary rules out what a cubin does not record: kernels of one name, and
// parameters whose size is no power of two.
func isOrdinary(program *asm.Program) bool {
	for _, k := range program.Kernels {
		if slices.ContainsFunc(k.Params, func(p cubin.Param) bool { return bits.OnesCount32(p.Size) != 1 }) || printable(k.Name) != k.Name {
			return false
		}
	}
	return len(program.Lines) == len(program.Kernels)
}

func TestDamagedCubins(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		checkCubin(t, sassgen.Cubin(rng))
	}
}

func FuzzCubin(f *testing.F) {
	f.Add(assemble(f, sample).Bytes())
	f.Fuzz(checkCubin)
}

// checkCubin requires that any source which is printed also assembles.
func checkCubin(t *testing.T, data []byte) {
	_, parseErr := cubin.Parse(data)
	_, renderErr := Render(data)
	if listErr := List(io.Discard, data, ""); parseErr != nil && (listErr == nil || renderErr == nil) {
		t.Fatalf("printed in spite of: %v", parseErr)
	}
	var source strings.Builder
	if Source(&source, data, "") == nil {
		assemble(t, source.String())
	}
}
