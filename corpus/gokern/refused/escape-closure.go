//go:build ignore

// Closures that outlive the round whose variable they capture.
package main

//gpu:kernel
func Kernel(out []int) {
	var saved [4]func() int
	for i := range saved {
		saved[i] = func() int { return i } // ERROR 8 this closure escapes from its loop iteration
	}
	out[0] = saved[1]()
}
