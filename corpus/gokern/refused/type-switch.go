//go:build ignore

// A generic function that asks for its type.
package main

func size[T any](v T) int32 {
	switch any(v).(type) { // ERROR 12 interfaces are not supported.*\n\tin size\[int32\] at
	case int32:
		return 4
	}
	return 0
}

//gpu:kernel
func Kernel(out []int32) { out[0] = size(out[1]) }
