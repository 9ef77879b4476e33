//go:build ignore

// An operand's name is not a constraint.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
func Kernel(out *int32) {
	*out = gpu.PTX[int32](nil, "mov.u32 $0, 42;", "=$0") // ERROR 23 "=\$0" is not a constraint|gpu.PTX is only available on PTX
}
