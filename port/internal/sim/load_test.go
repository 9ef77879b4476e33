package sim_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/sass/asm"
	"github.com/sworn/sworn/port/internal/sim"
	"github.com/sworn/sworn/port/internal/sim/simtest"
	"github.com/sworn/sworn/port/internal/testenv"
)

const fermi = "// stores 42\n!Kernel k\n!Param 8\nMOV R2, c[0x0][0x20];\nMOV32I R0, 0x2a;\nST.E [R2], R0;\nEXIT;\n!EndKernel\n"

func cubinOf(t testing.TB) []byte {
	t.Helper()
	program, err := asm.Assemble([]byte(fermi), asm.Options{Arch: 21})
	if err != nil {
		t.Fatal(err)
	}
	return program.Bytes()
}

func TestImagesAreToldApartByContent(t *testing.T) {
	for name, image := range map[string]string{
		"PTX":                  "/*\n*/ .entry k(.param .u64 p) { .reg .b64 %a; ld.param.u64 %a, [p]; st.u32 [%a], 42; }",
		"sm_20 text":           fermi,
		"sm_30 text":           strings.Replace(fermi, "0x20", "0x140", 1),
		"text from DOS":        "\ufeff" + strings.ReplaceAll(fermi, "\n", "\r\n"),
		"lines that end in CR": strings.ReplaceAll(fermi, "\n", "\r"),
		"an sm_21 cubin":       string(cubinOf(t)),
	} {
		if got := simtest.Run(t, image, simtest.Threads(1), "u32[1]")[0]; got != 42 {
			t.Errorf("%s stores %d", name, got)
		}
	}
}

func TestOtherArchitecturesAreRefused(t *testing.T) {
	const flagsAt = 0x30
	image := cubinOf(t)
	for arch, want := range map[byte]string{52: "k.cubin: code for sm_52 is not supported", 0: "no cubin"} {
		image[flagsAt] = arch
		if _, err := new(sim.Device).Load("k.cubin", image, sim.LoadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Error(err)
		}
	}
}

// loadAndRun fails only by a panic.
func loadAndRun(t *testing.T, image []byte) {
	var device sim.Device
	module, err := device.Load("k", image, sim.LoadOptions{Relocate: len(image)%2 == 0})
	if err != nil {
		return
	}
	launch := simtest.Threads(2)
	launch.Steps = 100
	for _, kernel := range module.Kernels {
		_, _ = device.Run(t.Context(), kernel, launch) // any fault is fine
	}
}

func TestDamagedCubinsNeverPanic(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(1, 1)), cubinOf(t)
	for range 3000 {
		image := bytes.Clone(whole)
		for range 1 + random.IntN(3) {
			image[random.IntN(len(image))] = []byte{0, 1, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(5)]
		}
		loadAndRun(t, image)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(cubinOf(f))
	f.Add([]byte(fermi))
	f.Fuzz(loadAndRun)
}

func TestOtherProjectsPTXLoads(t *testing.T) {
	count := 0
	err := filepath.WalkDir(testenv.Shared(t, "public"), func(path string, _ fs.DirEntry, err error) error {
		// That file calls a prototype as if it were a function, which only Ocelot allows.
		if err != nil || filepath.Ext(path) != ".ptx" || filepath.Base(path) == "register-calling-convention.ptx" {
			return err
		}
		source, err := os.ReadFile(path)
		if count++; err == nil {
			_, err = new(sim.Device).Load(path, source, sim.LoadOptions{})
		}
		return err
	})
	if err != nil || count == 0 {
		t.Errorf("after %d files: %v", count, err)
	}
}
