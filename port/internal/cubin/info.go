package cubin

// An info section is a list of attributes: a 16-bit tag, a 16-bit size, and
// that many bytes. For a tag whose low byte is 3 the size is really the value
// and nothing follows; gdev knows that of two tags only.
const (
	tagModuleTextures = 0x0704
	tagParamBank      = 0x0a04
	tagStackDepth     = 0x0d04
	tagFrameSize      = 0x1104
	tagMinStackSize   = 0x1204
	tagParam          = 0x1704
	tagParamSizeSM13  = 0x1803
	tagParamSize      = 0x1903
	tagStackSize      = 0x1e04
	tagPadding        = 0xf000
)

// attributes walks an info section. Like gdev it may run past the section's
// end; past the file's end it keeps the first error and reads zeros.
type attributes struct {
	file    *File
	at, end uint64
	err     error
}

func (l *loader) attributes(s Section) *attributes {
	return &attributes{file: l.File, at: s.Offset, end: s.Offset + s.Size}
}

func (a *attributes) more() bool { return a.err == nil && a.at < a.end }

func (a *attributes) word(offset uint64) uint32 {
	b, err := a.file.slice(a.at+offset, 4, "an attribute")
	if err != nil {
		a.err = err
		return 0
	}
	return le.Uint32(b)
}

func (a *attributes) header() (tag, size uint32) {
	word := a.word(0)
	return word & 0xffff, word >> 16
}

func (a *attributes) skip(size uint32) { a.at += 4 + uint64(size) }

func (a *attributes) atParam() bool {
	b, err := a.file.slice(a.at, 2, "an attribute")
	return err == nil && le.Uint16(b) == tagParam
}

func (a *attributes) param() Param {
	place, shape := a.word(8), a.word(12)
	return Param{Index: int(place & 0xffff), Offset: place >> 16, Size: shape >> 18, Flags: shape & 0x2ffff}
}

func (l *loader) readKernelInfo(k *Kernel, s Section) error {
	a := l.attributes(s)
	for a.more() {
		tag, size := a.header()
		switch tag {
		case tagParamBank:
			place := a.word(8)
			k.ParamBase, k.ParamSize = place&0xffff, place>>16
		case tagStackDepth:
			k.StackDepth = a.word(4) & 0xffff
		case tagStackSize:
			k.StackSize = a.word(4) << 4
		case tagParam:
			k.Params = append(k.Params, a.param())
		case tagParamSizeSM13, tagParamSize:
			l.readParams(k, a, tag, size)
			continue
		case tagPadding:
			size = 0
		case 0x0001, 0x0020, 0x0204, 0x080d, 0x0b04, 0x0c04, tagFrameSize, tagMinStackSize, 0xffff:
			// gdev skips these in silence.
		default:
			l.logUnknown(tag, size)
		}
		a.skip(size)
	}
	return a.err
}

// readParams takes the attribute after a parameter size for a parameter,
// whatever its tag, as gdev does.
func (l *loader) readParams(k *Kernel, a *attributes, tag, total uint32) {
	a.skip(0)
	for first := true; a.err == nil && (first || a.atParam()); first = false {
		_, size := a.header()
		k.Params = append(k.Params, a.param())
		k.ParamCount++
		a.skip(size)
	}
	if tag == tagParamSizeSM13 {
		k.ParamSize = total
	} else if k.ParamSize != total {
		l.logf("Parameter size mismatched\n")
		l.logf("%#x and %#x\n", k.ParamSize, total)
	}
}

func (l *loader) readModuleInfo() error {
	a := l.attributes(l.info)
	for a.more() && !l.module.Abandoned {
		tag, size := a.header()
		if tag != tagModuleTextures && tag != tagFrameSize && tag != tagMinStackSize {
			l.logUnknown(tag, size)
		}
		a.skip(size)
	}
	return a.err
}

func (l *loader) logUnknown(tag, size uint32) {
	l.logf("/* nv.info: unknown entry type: 0x%04x, size=%#x */\n", tag, size)
}
