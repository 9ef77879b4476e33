//go:build ignore

// The kernel that goes on through ptx2sass and sass2cubin.
package main

// run: p=0
//
//gpu:kernel
func Store42(p *int32) {
	*p = 42
}
