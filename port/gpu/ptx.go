package gpu

// PTX runs inline PTX on a device, and plain as plain Go.
//
// The template and the constraints are constants in LLVM's syntax: $0 is the first
// operand, results first. A constraint is one of b (bool), h (16 bits), r (32),
// l (64 or a pointer), f (float32), d (float64) and n (a constant), after = for a
// result; ~{memory} may follow. T is a number, a bool, or a struct with one such
// field for each result.
//
//	high := gpu.PTX(func() uint32 { return uint32(uint64(a) * uint64(b) >> 32) },
//		"mul.hi.u32 $0, $1, $2;", "=r,r,r", a, b)
func PTX[T any](plain func() T, template, constraints string, args ...any) T {
	if plain == nil {
		panic("gpu: this inline PTX has no plain Go form")
	}
	return plain()
}
