// Hello launches a kernel for one element. That is one block of 256 threads, and
// each prints a line.
package main

import (
	"errors"
	"log"

	"github.com/sworn/sworn/port/gpu"
	"github.com/sworn/sworn/port/offload"
)

//go:generate go run github.com/sworn/sworn/port/cmd/gokern generate

//gpu:kernel
func Hello(t gpu.Thread) {
	t.Printf("Hello from thread %d: the answer is %d\n", t.GlobalID(), t.Answer())
}

func main() {
	q, err := offload.NewQueue("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(LaunchHello(q, gpu.For(1)), q.Close()); err != nil {
		log.Fatal(err)
	}
}
