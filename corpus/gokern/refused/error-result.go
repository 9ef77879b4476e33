//go:build ignore

// An error is an interface.
package main

import "errors"

func check(v int32) error {
	if v < 0 {
		return errors.New("negative") // ERROR 20 errors.New is not available
	}
	panic("unreachable")
}

//gpu:kernel
func Kernel(out []int32) { _ = check(out[0]) }
