package gpu

import "math"

// FMA returns x*y + z with one rounding. It is [math.FMA] for float32: a kernel's
// multiplications and additions are never fused otherwise.
func FMA(x, y, z float32) float32 {
	product, addend := float64(float64(x)*float64(y)), float64(z) // exact
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	// With an odd last bit standing for what was lost, rounding again is harmless.
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}
