//go:build ignore

// Locks belong to the host's scheduler.
package main

import "sync"

//gpu:kernel
func Kernel(out *int32) {
	var mu sync.Mutex
	mu.Lock() // ERROR 9 Lock is not available in device code
	*out++
}
