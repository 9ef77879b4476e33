//go:build ignore

// A method called through an interface.
package main

type shape interface{ area() int32 }

type square int32

func (s square) area() int32 { return int32(s * s) }

//gpu:kernel
func Kernel(out []int32) {
	out[0] = shape(square(out[1])).area() // ERROR 16 interfaces are not supported
}
