package verify_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/sim/engine"
	"github.com/sworn/sworn/port/internal/sim/job"
	"github.com/sworn/sworn/port/internal/sim/simtest"
	"github.com/sworn/sworn/port/internal/testenv"
	"github.com/sworn/sworn/port/internal/verify"
)

var (
	framePattern  = regexp.MustCompile("(?s)```ptx\n// frame\n(.*?)```")
	kernelPattern = regexp.MustCompile("(?s)```ptx\n// p1=(\\d+) p2=(\\d+)( sm_\\d+)?: ([^\n]*)\n(.*?)```")
)

func TestMiscompilesAreAsDocumented(t *testing.T) {
	data, err := os.ReadFile(testenv.Root(t, "docs", "quirks.md"))
	if err != nil || !framePattern.Match(data) {
		t.Fatalf("the page has no frame: %v", err)
	}
	page := string(data)
	frame, kernels := framePattern.FindStringSubmatch(page)[1], kernelPattern.FindAllStringSubmatch(page, -1)
	if len(kernels) < 25 || len(kernels) != strings.Count(page, "// p1=") {
		t.Fatalf("only %d kernels can be read", len(kernels))
	}
	check := func(body, target, p1, p2, want string) {
		source := strings.Replace(frame, "BODY", body, 1)
		if strings.Contains(body, "ret;") {
			source = strings.Replace(source, "\tret;\n}", "}", 1)
		}
		if target != "" {
			source = strings.Replace(source, " sm_30", target, 1)
		}
		report, err := verify.Run(t.Context(), verify.Request{
			PTX: job.Image{Name: "k.ptx", Data: []byte(source)}, Job: job.Job{Args: simtest.Args(t, "u32[64]", "u32:"+p1, "u32:"+p2)},
		})
		if got := summary(report, err); got != want {
			t.Errorf("%s\ngot %s, want %s", body, got, want)
		}
	}
	check("add.u32 %r, %a, %b;\nst.global.u32 [%o], %r;", "", "1", "2", "same") // the frame is not to blame
	for _, k := range kernels {
		check(k[5], k[3], k[1], k[2], k[4])
	}
}

func summary(report *verify.Report, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case report.Difference == nil:
		return "same"
	case report.Difference.Store == nil:
		return "SASS faults"
	}
	s := report.Difference.Store
	return fmt.Sprintf("PTX %#x, SASS %#x", engine.Get(s.PTX.Data, false), engine.Get(s.Machine.Data, false))
}
