package native

import (
	"strings"
	"testing"

	"github.com/sworn/sworn/port/internal/testenv"
)

func TestBind(t *testing.T) {
	var length func(string) uintptr
	var absent func()
	if err := Bind("libc.so.6", []Symbol{{Name: "strlen", Func: &length}, {Name: "sworn_absent", Func: &absent, Optional: true}}); err != nil {
		testenv.Missing(t, err.Error())
	}
	if n := length("four"); n != 4 || absent != nil {
		t.Errorf("strlen gave %d, or an absent function was bound", n)
	}
	if err := Bind("libc.so.6", []Symbol{{Name: "sworn_absent", Func: &absent}}); err == nil || !strings.Contains(err.Error(), "has no sworn_absent") {
		t.Errorf("got %v", err)
	}
}
