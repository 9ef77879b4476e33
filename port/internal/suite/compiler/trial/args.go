package trial

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

// Args are the arguments of one launch.
type Args struct {
	Values  []reflect.Value // addressable, one for each parameter but the gpu.Thread
	Buffers []Buffer        // what their slices and pointers refer to, depth first
}

// A Buffer is memory that a kernel can change.
type Buffer struct {
	Name   string
	Slice  reflect.Value
	before []string
}

// Bytes is the buffer's own memory.
func (b Buffer) Bytes() []byte {
	return unsafe.Slice((*byte)(b.Slice.UnsafePointer()), b.Slice.Len()*int(b.Slice.Type().Elem().Size()))
}

var valueSyntax = regexp.MustCompile(`^(?:\[(\d{1,7})\])?(.*)$`)

// Args makes the same arguments every time, for parameters of these types.
func (l Launch) Args(params []reflect.Type) (*Args, error) {
	if len(params) != len(l.params) {
		return nil, fmt.Errorf("%s: every parameter needs a name", l.Kernel)
	}
	args := &Args{}
	for i, name := range l.params {
		parts, seed := valueSyntax.FindStringSubmatch(l.values[name]), fnv.New64a()
		fmt.Fprint(seed, l.Kernel, l.Text)
		f := &filler{Args: args, name: name, fill: parts[2], rng: rand.New(rand.NewPCG(seed.Sum64(), uint64(i)))}
		f.length, _ = strconv.Atoi(parts[1]) // none is 0
		v := reflect.New(params[i]).Elem()
		if f.set(v); f.err != nil {
			return nil, fmt.Errorf("%s: %s: %w", l.Kernel, name, f.err)
		}
		args.Values = append(args.Values, v)
	}
	return args, nil
}

type filler struct {
	*Args
	name, fill       string
	length           int
	rng              *rand.Rand
	numbers, buffers int // so far
	err              error
}

func (f *filler) set(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			f.set(reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()) // also if unexported
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			f.set(v.Index(i))
		}
	case kind == reflect.Slice:
		if buffer := f.buffer(v.Type().Elem(), f.length); f.length > 0 {
			v.Set(buffer)
		}
	case kind == reflect.Pointer:
		v.Set(f.buffer(v.Type().Elem(), 1).Index(0).Addr())
	case kind == reflect.Bool:
		v.SetBool(f.integer(1)&1 != 0)
	case v.CanInt():
		v.SetInt(int64(f.integer(v.Type().Bits())))
	case v.CanUint():
		v.SetUint(f.integer(v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(f.float(v.Type().Bits()))
	case v.CanComplex():
		v.SetComplex(complex(f.float(v.Type().Bits()/2), f.float(v.Type().Bits()/2)))
	}
}

func (f *filler) buffer(element reflect.Type, length int) reflect.Value {
	b := Buffer{Name: f.name, Slice: reflect.MakeSlice(reflect.SliceOf(element), length, length)}
	if f.buffers++; f.buffers > 1 {
		b.Name += "." + strconv.Itoa(f.buffers)
	}
	for i := range length {
		f.set(b.Slice.Index(i))
	}
	b.before = elements(b.Slice)
	f.Buffers = append(f.Buffers, b)
	return b.Slice
}

// word is the text of the next number, unless that is random.
func (f *filler) word() string {
	f.numbers++
	switch f.fill {
	case "":
		return "0"
	case "count":
		return strconv.Itoa(f.numbers - 1)
	}
	list := strings.Split(f.fill, ",")
	return list[(f.numbers-1)%len(list)]
}

func (f *filler) integer(bits int) uint64 {
	word := f.word()
	if low, high, ok := strings.Cut(word, ".."); ok {
		return f.parseInt(low) + f.rng.Uint64N(max(1, f.parseInt(high)-f.parseInt(low)+1))
	}
	if word != "any" {
		return f.parseInt(word)
	}
	lowest := uint64(1) << (bits - 1)
	edges := [...]uint64{0, 1, 2, math.MaxUint64, math.MaxUint64, lowest, lowest, lowest - 1, uint64(bits), uint64(bits - 1)}
	if i := f.rng.IntN(2 * len(edges)); i < len(edges) {
		return edges[i]
	}
	return f.rng.Uint64() >> (f.rng.IntN(2) * f.rng.IntN(64))
}

func (f *filler) parseInt(text string) uint64 {
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		f.err = err
	}
	return uint64(n)
}

func (f *filler) float(bits int) float64 {
	word := f.word()
	if low, high, ok := strings.Cut(word, ".."); ok {
		return f.parseFloat(low) + float64(f.rng.Float64()*(f.parseFloat(high)-f.parseFloat(low))) // never fused
	}
	if word != "any" {
		return f.parseFloat(word)
	}
	tiny, huge, random := math.SmallestNonzeroFloat64, math.MaxFloat64, math.Float64frombits(f.rng.Uint64())
	if bits == 32 {
		tiny, huge, random = math.SmallestNonzeroFloat32, math.MaxFloat32, float64(math.Float32frombits(f.rng.Uint32()))
	}
	edges := [...]float64{0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, math.NaN(), math.Inf(1), math.Inf(-1), tiny, huge, random, random}
	if i := f.rng.IntN(2 * len(edges)); i < len(edges) {
		return edges[i]
	}
	return float64(f.rng.Int32()-1<<30) / (1 << 24)
}

func (f *filler) parseFloat(text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		f.err = err
	}
	return x
}
