//go:build ignore

// Gravity between all pairs, with methods on a vector.
package main

import (
	"math"

	"github.com/sworn/sworn/port/gpu"
)

type vec struct{ x, y, z float32 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) scale(s float32) vec { return vec{a.x * s, a.y * s, a.z * s} }
func (a vec) dot(b vec) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }

type body struct {
	at   vec
	mass float32
}

//gpu:kernel
//trial:run block=16 dt=0.01 bodies=[16]0.1..4 speeds=[16]-1..1
func NBody(t gpu.Thread, dt float32, bodies []body, speeds []vec) {
	me := bodies[t.GlobalID()]
	var pull vec
	for _, other := range bodies {
		d := other.at.add(me.at.scale(-1))
		inverse := 1 / float32(math.Sqrt(float64(d.dot(d)+1e-3)))
		pull = pull.add(d.scale(other.mass * inverse * inverse * inverse))
	}
	speeds[t.GlobalID()] = speeds[t.GlobalID()].add(pull.scale(dt))
}
