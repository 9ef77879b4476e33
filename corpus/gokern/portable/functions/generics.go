//go:build ignore

// Generic types, constraints with methods, and inference.
package main

import "github.com/sworn/sworn/port/gpu"

type stack[T any] struct {
	items [8]T
	size  int
}

func (s *stack[T]) push(v T) { s.items[s.size], s.size = v, s.size+1 }

func (s *stack[T]) pop() (v T, ok bool) {
	if s.size == 0 {
		return v, false
	}
	s.size--
	return s.items[s.size], true
}

type shape interface{ area() float32 }

type (
	square float32
	box    struct{ w, h float32 }
)

func (s square) area() float32 { return float32(s * s) }
func (b *box) area() float32   { return b.w * b.h }

func total[S shape](shapes ...S) (sum float32) {
	for _, s := range shapes {
		sum += s.area()
	}
	return sum
}

func fold[S ~[]E, E, R any](s S, r R, f func(R, E) R) R {
	for _, e := range s {
		r = f(r, e)
	}
	return r
}

//gpu:kernel
//trial:run block=4 x=[4]1..5 out=[4]
func Generics(t gpu.Thread, x []float32, out [][3]float32) {
	var s stack[square]
	for _, v := range x[t.GlobalID():] {
		s.push(square(v))
	}
	top, _ := s.pop()
	out[t.GlobalID()] = [3]float32{
		total(top, top+1) + total(s.items[:s.size]...), total(&box{x[0], 2}),
		float32(fold(x, t.GlobalID(), func(n int, v float32) int { return n*3 + int(v) })),
	}
}
