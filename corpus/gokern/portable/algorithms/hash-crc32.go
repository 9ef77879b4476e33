//go:build ignore

// A table that a function computes before the program starts.
package main

import "github.com/sworn/sworn/port/gpu"

var table = func() (table [256]uint32) {
	for i := range table {
		crc := uint32(i)
		for range 8 {
			crc = crc>>1 ^ 0xedb88320*(crc&1)
		}
		table[i] = crc
	}
	return table
}()

//gpu:kernel
//trial:run block=16 text=[32]0..255 sums=[16]
func CRC(t gpu.Thread, text []byte, sums []uint32) {
	crc := ^uint32(0)
	for _, b := range text[t.GlobalID():] {
		crc = table[byte(crc)^b] ^ crc>>8
	}
	sums[t.GlobalID()] = ^crc
}
