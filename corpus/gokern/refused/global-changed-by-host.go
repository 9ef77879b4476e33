//go:build ignore

// The device would see a stale value.
package main

var scale = int32(2)

func Configure(v int32) { scale = v }

//gpu:kernel
func Kernel(out []int32) {
	out[0] *= scale // ERROR 12 scale is not read-only, because host code changes it at kernel.go:\d+
}
