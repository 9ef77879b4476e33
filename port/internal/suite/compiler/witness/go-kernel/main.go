// Go-kernel is the witness of the compiler's suites:
//
//	go-kernel DEVICE FILE
//
// It runs the kernels of FILE as plain Go. DEVICE matters only to the port.
package main

import (
	"context"
	"log"
	"os"

	"github.com/sworn/sworn/port/internal/suite/compiler/witness"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: go-kernel DEVICE FILE")
	}
	source, err := os.ReadFile(os.Args[2])
	if err == nil {
		err = witness.Run(context.Background(), source, os.Stdout, os.Stderr)
	}
	if err != nil {
		log.Fatal(err)
	}
}
