package asm

// MaxParams bounds a whole source's parameters, of which a short line can
// declare 256. The original has no such limit.
const MaxParams = 1 << 20

func (a *assembler) admitParam() bool {
	if a.params++; a.params > MaxParams {
		a.failf("the source has more than %d parameters; split it", MaxParams)
	}
	return !a.failed
}
