//go:build ignore

// Host code in the same file is left alone, and new is fine if nothing escapes.
package main

import (
	"fmt"

	"github.com/sworn/sworn/port/gpu"
)

var registry = map[string]func(){"report": func() { fmt.Println("on the host") }}

func Serve(jobs chan string) {
	for name := range jobs {
		go registry[name]()
	}
}

func fresh(v int32) *int32 {
	p := new(int32)
	*p = v
	return p
}

//gpu:kernel
//trial:run block=4 out=[4]
func Device(t gpu.Thread, out []int32) {
	a, b := fresh(int32(t.GlobalID())), fresh(5)
	out[t.GlobalID()] = *a**b + 1
}
