// Package space gives addresses to allocations whose device has none to show.
package space

import (
	"fmt"

	"github.com/sworn/sworn/port/driver"
)

// An address is an allocation's number above an offset, so look-up is one map
// access and no two allocations are ever adjacent.
const offsetBits = 40

// MaxSize is the size of the largest allocation.
const MaxSize = 1<<offsetBits - 1

// Space maps addresses to allocations of type T. The zero Space is empty.
type Space[T any] struct {
	blocks map[driver.Ptr]block[T]
	last   driver.Ptr
}

type block[T any] struct {
	memory T
	size   int
}

// Add returns the address of a new allocation.
func (s *Space[T]) Add(memory T, size int) driver.Ptr {
	if s.blocks == nil {
		s.blocks = map[driver.Ptr]block[T]{}
	}
	for { // the numbers wrap around in a long-running program
		s.last += 1 << offsetBits
		if _, used := s.blocks[s.last]; !used && s.last != 0 {
			s.blocks[s.last] = block[T]{memory, size}
			return s.last
		}
	}
}

// Remove forgets the allocation that starts at address.
func (s *Space[T]) Remove(address driver.Ptr) (T, error) {
	b, ok := s.blocks[address]
	if !ok {
		return b.memory, fmt.Errorf("%w: no allocation starts at %#x", driver.ErrInvalidValue, address)
	}
	delete(s.blocks, address)
	return b.memory, nil
}

// Find returns the allocation that holds size bytes at address, and their offset.
func (s *Space[T]) Find(address driver.Ptr, size int) (memory T, offset int, err error) {
	b, ok := s.blocks[address&^MaxSize]
	if !ok || size > b.size || uint64(address&MaxSize) > uint64(b.size-size) {
		return memory, 0, fmt.Errorf("%w: %d bytes at %#x are not inside an allocation", driver.ErrInvalidValue, size, address)
	}
	return b.memory, int(address & MaxSize), nil
}

// All visits every allocation.
func (s *Space[T]) All(yield func(T) bool) {
	for _, b := range s.blocks {
		if !yield(b.memory) {
			return
		}
	}
}
