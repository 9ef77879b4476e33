package main

import (
	"strings"
	"testing"

	"github.com/sworn/sworn/port/gpu"
	"github.com/sworn/sworn/port/offload"
)

func TestOneElementIs256Threads(t *testing.T) {
	for _, device := range []string{"plain", "simulator"} {
		q, err := offload.NewQueue(device)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		config := gpu.For(1)
		config.Stdout = &out
		if err := LaunchHello(q, config); err != nil {
			t.Fatal(err)
		}
		if n := strings.Count(out.String(), ": the answer is 42\n"); n != 256 {
			t.Errorf("%s printed %d lines with 42", device, n)
		}
	}
}
