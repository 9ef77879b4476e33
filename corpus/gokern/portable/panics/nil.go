//go:build ignore

// A nil pointer, a nil func and a nil slice.
package main

type cell struct{ pad, value int32 }

//gpu:kernel
//trial:run which=0
//trial:run which=1
//trial:run which=2
//trial:run which=3
func Nil(which int, c *cell, none []int32) {
	f := func() int32 { return 1 }
	switch which {
	case 0:
		c = nil
	case 1:
		f = nil
	case 2:
		none[0] = 1
	}
	v := f()
	c.value = v
}
