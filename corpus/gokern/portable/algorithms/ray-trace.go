//go:build ignore

// Rays against spheres, with generic vectors, an embedded field and a constraint that has a method.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

type Vec[T ~float32 | ~float64] struct{ X, Y, Z T }

func (a Vec[T]) Add(b Vec[T]) Vec[T] { return Vec[T]{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec[T]) Dot(b Vec[T]) T      { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a *Vec[T]) Scale(s T)          { a.X *= s; a.Y *= s; a.Z *= s }
func (a Vec[T]) Len() T              { return T(math.Sqrt(float64(a.Dot(a)))) }

type Sphere struct {
	Vec[float32]
	R   float32
	Mat uint8
}
type Shape interface {
	Hit(o, d Vec[float32]) (float32, bool)
}

func (s Sphere) Hit(o, d Vec[float32]) (float32, bool) {
	c := s.Vec
	c.Scale(-1)
	oc := o.Add(c)
	b := oc.Dot(d)
	disc := b*b - oc.Dot(oc) + s.R*s.R
	if disc < 0 {
		return 0, false
	}
	return -b - float32(math.Sqrt(float64(disc))), true
}
func nearest[S Shape](list []S, o, d Vec[float32]) (best int, dist float32) {
	best, dist = -1, math.MaxFloat32
	for i := range list {
		if t, ok := list[i].Hit(o, d); ok && t < dist {
			best, dist = i, t
		}
	}
	return
}

//gpu:kernel
//trial:run block=4,4 s=[7]0..3 out=[16]
func Trace(t gpu.Thread, s []Sphere, out []struct {
	I int16
	D float32
}) {
	p := t.GlobalIdx()
	d := Vec[float32]{float32(p.X), float32(p.Y), 2}
	d.Scale(1 / d.Len())
	i, dist := nearest(s, Vec[float32]{}, d)
	out[p.Y*4+p.X].I, out[p.Y*4+p.X].D = int16(i), dist
}
