package trial

import (
	"reflect"
	"strings"
	"testing"
)

func TestLaunchToReport(t *testing.T) {
	launches, err := Parse("k.go", []byte("package k\n//trial:run block=4,2 s=[3]count x=[2]1.5,NaN same=[1]7..7\nfunc (s *S) K(t gpu.Thread, x, same []float32)"))
	if err != nil || len(launches) != 1 || launches[0].Expr != "(*S).K" || launches[0].Block.Y != 2 {
		t.Fatalf("%+v, %v", launches, err)
	}
	type S struct{ a, b int8 } //nolint:unused // set by reflection, unexported as in a kernel
	args, err := launches[0].Args([]reflect.Type{reflect.TypeFor[*S](), reflect.TypeFor[[]float32](), reflect.TypeFor[[]float32]()})
	if err != nil {
		t.Fatal(err)
	}
	args.Buffers[0].Bytes()[0] = 0xff
	args.Values[1].Index(0).SetFloat(0.1)
	var report strings.Builder
	if args.Report(&report, "b\na\n", nil); report.String() != "a\nb\ns[0] {-1 1}\nx[0] 0.1 NaN\n" {
		t.Errorf("got\n%s", &report)
	}
}

func TestBadLaunches(t *testing.T) {
	for text, want := range map[string]string{"y=1": "k.go:2:1: K has no parameter y", "grid=1,x": "is not X[,Y[,Z]]", "x=one": "K: x: "} {
		launches, err := Parse("k.go", []byte("package k\n//trial:run "+text+"\nfunc K(x int)"))
		if err == nil {
			_, err = launches[0].Args([]reflect.Type{reflect.TypeFor[int]()})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
