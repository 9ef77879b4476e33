//go:build ignore

// A func cannot cross to the device.
package main

//gpu:kernel
func Kernel(f func()) {} // ERROR 13 cannot be passed to a device
