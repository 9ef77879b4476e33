// Set42 loads a cubin through the driver, launches its kernel on the simulator
// and reads back what it stored. No card is used.
//
//	sass2cubin set42.sass -sm_20 -64 -o set42.cubin
//	go run . set42.cubin
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/simulator"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: set42 FILE.cubin")
	}
	got, err := run(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if got != 42 {
		fmt.Printf("got=%d expected=42 FAIL\n", got)
		os.Exit(1)
	}
	fmt.Printf("got=%d expected=42 PASS\n", got)
}

func run(cubin string) (got uint32, err error) {
	ctx, err := simulator.Device(simulator.Options{}).Open()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, ctx.Close()) }()

	module, err := ctx.LoadFile(cubin)
	if err != nil {
		return 0, err
	}
	kernel, err := module.Function("set42")
	if err != nil {
		return 0, err
	}
	out, err := ctx.Alloc(4)
	if err != nil {
		return 0, err
	}
	if err := kernel.Launch(driver.Shape{}, out); err != nil {
		return 0, err
	}
	result := make([]byte, 4)
	err = ctx.Read(result, out)
	return binary.LittleEndian.Uint32(result), err
}
