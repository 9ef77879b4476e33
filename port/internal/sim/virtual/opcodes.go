package virtual

// lowering returns the function that lowers an opcode.
func lowering(opcode string) func(*instruction) {
	switch opcode {
	case "add", "sub", "mul", "mad", "div", "abs", "neg", "min", "max":
		return lowerArithmetic
	case "addc", "subc", "madc":
		return lowerWithCarry
	case "rem", "sad":
		return lowerInteger
	case "mul24", "mad24":
		return lower24
	case "dp2a", "dp4a":
		return lowerDotProduct
	case "fma", "copysign", "testp":
		return lowerFloat
	case "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh":
		return lowerElementary
	case "and", "or", "xor", "not", "cnot":
		return lowerLogic
	case "lop3":
		return lowerTruthTable
	case "shl", "shr":
		return lowerShift
	case "shf":
		return lowerFunnelShift
	case "popc", "clz", "bfind", "brev", "fns":
		return lowerBitScan
	case "bfe", "bfi", "bmsk", "szext":
		return lowerBitField
	case "prmt":
		return lowerPermute
	case "set":
		return lowerSet
	case "setp":
		return lowerSetPredicate
	case "selp", "slct":
		return lowerSelect
	case "mov":
		return lowerMove
	case "cvt":
		return lowerConvert
	case "cvta":
		return lowerConvertAddress
	case "isspacep":
		return lowerIsSpace
	case "ld", "ldu":
		return lowerLoad
	case "st":
		return lowerStore
	case "atom", "red":
		return lowerAtomic
	case "alloca", "stacksave", "stackrestore":
		return lowerStack
	case "vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset":
		return lowerVideo
	case "vmad":
		return lowerVideoMultiply
	case "vadd2", "vsub2", "vavrg2", "vabsdiff2", "vmin2", "vmax2", "vset2",
		"vadd4", "vsub4", "vavrg4", "vabsdiff4", "vmin4", "vmax4", "vset4":
		return lowerPackedVideo
	case "bra":
		return lowerBranch
	case "brx":
		return lowerIndexedBranch
	case "call":
		return lowerCall
	case "ret", "exit":
		return lowerReturn
	case "trap", "brkpt":
		return lowerTrap
	case "bar", "barrier":
		return lowerBarrier
	case "shfl":
		return lowerShuffle
	case "vote":
		return lowerVote
	case "match":
		return lowerMatch
	case "activemask":
		return lowerActiveMask
	case "membar", "fence", "prefetch", "prefetchu", "pmevent":
		return lowerHint
	case "nanosleep":
		return lowerSleep
	case "tex", "tld4", "txq", "suld", "sust", "sured", "suq", "istypep":
		return func(*instruction) { panic(unsupported("textures and surfaces")) }
	case "wmma", "mma", "wgmma", "ldmatrix", "stmatrix", "movmatrix", "tcgen05":
		return func(*instruction) { panic(unsupported("tensor instructions")) }
	case "redux", "cp", "mbarrier", "createpolicy", "applypriority", "discard", "elect", "mapa", "getctarank",
		"griddepcontrol", "setmaxnreg", "multimem", "tensormap", "clusterlaunchcontrol":
		return func(in *instruction) { in.unknown("an instruction of a later target") }
	}
	return func(in *instruction) { in.failf("no such instruction") }
}
