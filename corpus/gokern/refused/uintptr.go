//go:build ignore

// An integer cannot become a pointer.
package main

import "unsafe"

//gpu:kernel
func Kernel(address uintptr) {
	*(*int32)(unsafe.Pointer(address)) = 1 // ERROR 26 a uintptr cannot become a pointer
}
