//go:build ignore

// Closures that outlive the round whose variable they capture.
package main

//gpu:kernel
func Kernel(out []int) {
	var saved [4]func() int
	for i := range saved { // ERROR 6 i escapes from its loop iteration
		saved[i] = func() int { return i }
	}
	out[0] = saved[1]()
}
