//go:build ignore

// A map, two calls below the kernel.
package main

func lookup(k int32) int32 {
	m := map[int32]int32{1: 2} // ERROR 22 maps are not supported.*\n\tin lookup at .*\n\tin helper at .*:\d+:43\n\tin kernel Kernel at
	return m[k]
}

func helper(k int32) int32 { return lookup(k) }

//gpu:kernel
func Kernel(out []int32) { out[0] = helper(out[1]) }
