package witness

import (
	"strings"
	"testing"
)

func TestOnlyValidGoPasses(t *testing.T) {
	var output strings.Builder
	if err := Run(t.Context(), []byte("package main\nfunc K() { unused := 1 }"), &output, &output); err == nil || !strings.Contains(output.String(), "declared and not used") {
		t.Errorf("got %v\n%s", err, &output)
	}
}
