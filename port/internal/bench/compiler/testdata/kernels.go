// Package kernels holds the kernels of kernels.cu, as one writes them in Go.
package kernels

import (
	"math"
	"math/bits"

	"github.com/sworn/sworn/port/gpu"
)

// fused is switched off for the comparison with clang's -ffp-contract=off.
const fused = true

func mad(x, y, z float32) float32 {
	if fused {
		return gpu.FMA(x, y, z)
	}
	return x*y + z
}

//gpu:kernel
func Saxpy(t gpu.Thread, a float32, x, y []float32) {
	if i := t.GlobalID(); i < len(y) {
		y[i] = mad(a, x[i], y[i])
	}
}

const tile = 16

//gpu:kernel
func MatMul(t gpu.Thread, n int, a, b, c []float32) {
	left, right := gpu.SharedUninit[[tile][tile]float32](t), gpu.SharedUninit[[tile][tile]float32](t)
	x, y := t.ThreadIdx().X, t.ThreadIdx().Y
	column, row := t.GlobalIdx().X, t.GlobalIdx().Y
	var sum float32
	for k := 0; k < n; k += tile {
		left[y][x] = a[row*n+k+x]
		right[y][x] = b[(k+y)*n+column]
		t.Barrier()
		for i := range tile {
			sum = mad(left[y][i], right[i][x], sum)
		}
		t.Barrier()
	}
	c[row*n+column] = sum
}

//gpu:kernel
func Reduce(t gpu.Thread, x, sums []float32) {
	partial, me := gpu.SharedUninit[[256]float32](t), t.ThreadIdx().X
	partial[me] = x[t.GlobalID()]
	for step := t.BlockDim().X / 2; step > 0; step >>= 1 {
		t.Barrier()
		if me < step {
			partial[me] += partial[me+step]
		}
	}
	if me == 0 {
		sums[t.BlockIdx().X] = partial[0]
	}
}

//gpu:kernel
func Scan(t gpu.Thread, x []int32) {
	s, me := gpu.SharedUninit[[256]int32](t), t.ThreadIdx().X
	sum := x[t.GlobalID()]
	s[me] = sum
	for step := 1; step < 256; step *= 2 {
		t.Barrier()
		if me >= step {
			sum += s[me-step]
		}
		t.Barrier()
		s[me] = sum
	}
	x[t.GlobalID()] = sum
}

//gpu:kernel
func Histogram(t gpu.Thread, data []byte, counts []uint32) {
	bins, me := gpu.SharedUninit[[256]uint32](t), t.ThreadIdx().X
	bins[me] = 0
	t.Barrier()
	for i := t.GlobalID(); i < len(data); i += t.GlobalSize() {
		gpu.AtomicAdd(&bins[data[i]], 1)
	}
	t.Barrier()
	gpu.AtomicAdd(&counts[me], bins[me])
}

//gpu:kernel
func Stencil(t gpu.Thread, width, height int, in, out []float32) {
	if p := t.GlobalIdx(); p.X > 0 && p.X < width-1 && p.Y > 0 && p.Y < height-1 {
		i := p.Y*width + p.X
		out[i] = 0.25 * (in[i-1] + in[i+1] + in[i-width] + in[i+width])
	}
}

//gpu:kernel
func Bitonic(t gpu.Thread, keys []int32) {
	s, me := gpu.SharedUninit[[256]int32](t), t.ThreadIdx().X
	s[me] = keys[t.GlobalID()]
	t.Barrier()
	for size := 2; size <= 256; size <<= 1 {
		for stride := size >> 1; stride > 0; stride >>= 1 {
			if other := me ^ stride; other > me {
				if a, b := s[me], s[other]; (a > b) == (me&size == 0) {
					s[me], s[other] = b, a
				}
			}
			t.Barrier()
		}
	}
	keys[t.GlobalID()] = s[me]
}

type body struct{ x, y, z, mass float32 }

//gpu:kernel
func NBody(t gpu.Thread, bodies, pulls []body) {
	me, pull := bodies[t.GlobalID()], body{}
	for _, other := range bodies {
		x, y, z := other.x-me.x, other.y-me.y, other.z-me.z
		inverse := 1 / float32(math.Sqrt(float64(mad(x, x, mad(y, y, mad(z, z, 1e-3))))))
		scale := other.mass * inverse * inverse * inverse
		pull.x, pull.y, pull.z = mad(x, scale, pull.x), mad(y, scale, pull.y), mad(z, scale, pull.z)
	}
	pulls[t.GlobalID()] = pull
}

//gpu:kernel
func Hash(t gpu.Thread, words, hashes []uint32) {
	i, h := t.GlobalID(), uint32(0)
	for j := range 8 {
		h ^= bits.RotateLeft32(words[i*8+j]*0xcc9e2d51, 15) * 0x1b873593
		h = bits.RotateLeft32(h, 13)*5 + 0xe6546b64
	}
	hashes[i] = h ^ h>>16
}
