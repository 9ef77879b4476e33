//go:build ignore

// A table that points to itself.
package main

type ring struct{ next *ring }

var first ring

func init() { first.next = &first }

//gpu:kernel
func Kernel(out *bool) {
	*out = first.next.next == nil // ERROR 15 the pointers in first form a cycle
}
