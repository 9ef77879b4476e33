//go:build ignore

// MurmurHash3 of keys of every length.
package main

import (
	"encoding/binary"
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

func murmur(key []byte, h uint32) uint32 {
	scramble := func(k uint32) uint32 { return bits.RotateLeft32(k*0xcc9e2d51, 15) * 0x1b873593 }
	length := uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		h = bits.RotateLeft32(h^scramble(binary.LittleEndian.Uint32(key)), 13)*5 + 0xe6546b64
	}
	var tail uint32
	for i, b := range key {
		tail |= uint32(b) << (8 * i)
	}
	h ^= scramble(tail) ^ length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

//gpu:kernel
//trial:run block=24 seed=7 text=[24]0..255 hashes=[24]
func Murmur(t gpu.Thread, seed uint32, text []byte, hashes []uint32) {
	hashes[t.GlobalID()] = murmur(text[:t.GlobalID()], seed)
}
