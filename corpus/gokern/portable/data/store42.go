//go:build ignore

// The kernel that goes on through ptx2sass and sass2cubin.
package main

//gpu:kernel
//trial:run p=0
func Store42(p *int32) {
	*p = 42
}
