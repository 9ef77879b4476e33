// Vadd adds two vectors of four floats in a single task. It prints the sum, and
// on stderr where it ran. SWORN_DEVICE chooses the device.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sworn/sworn/port/offload"
)

//go:generate go run github.com/sworn/sworn/port/cmd/gokern generate

// Float4 is a vector.
type Float4 struct{ X, Y, Z, W float32 }

//gpu:kernel
func Add(a, b, sum *Float4) { *sum = plus(*a, *b) }

// plus is in the device image, because the kernel calls it.
func plus(a, b Float4) Float4 { return Float4{a.X + b.X, a.Y + b.Y, a.Z + b.Z, a.W + b.W} }

// Minus is not, because no kernel does.
func Minus(a, b Float4) Float4 { return Float4{a.X - b.X, a.Y - b.Y, a.Z - b.Z, a.W - b.W} }

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	q, err := offload.NewQueue("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()

	a := offload.NewBuffer(q, []Float4{{1, 2, 3, 4}})
	b := offload.NewBuffer(q, []Float4{{1, 2, 3, 4}})
	sum := offload.NewBuffer(q, make([]Float4, 1))
	if err := LaunchAdd(q, offload.Single(), a.Read(), b.Read(), sum.Discard()); err != nil {
		return err
	}
	c, err := sum.Read().Host()
	if err != nil {
		return err
	}
	fmt.Printf("%g,%g,%g,%g\n", c[0].X, c[0].Y, c[0].Z, c[0].W)
	fmt.Fprintln(os.Stderr, "ran on", q.Device())
	return nil
}
