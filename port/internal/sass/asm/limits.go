package asm

// Limits of a whole source, on what takes far more room in a cubin than in
// text. The original has none.
const (
	MaxKernels = 1 << 16
	MaxParams  = 1 << 20
)

func (a *assembler) admitKernel() {
	if len(a.program.Kernels) == MaxKernels {
		a.failf("the source has more than %d kernels; split it", MaxKernels)
	}
}

func (a *assembler) admitParam() bool {
	if a.params++; a.params > MaxParams {
		a.failf("the source has more than %d parameters; split it", MaxParams)
	}
	return !a.failed
}
