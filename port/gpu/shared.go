package gpu

import (
	"encoding/binary"
	"reflect"
	"runtime"
	"unsafe"
)

// Shared returns a variable that the threads of a block share. It is zero when
// the kernel starts. Each call in the source, on each path of calls that leads to
// it, is one variable; a loop gets the same one every time. T holds no pointers.
//
//	tile := gpu.Shared[[16][16]float32](t)
func Shared[T any](t Thread) *T { return sharedVariable[T](t, func(*T) {}) }

// SharedUninit is [Shared] without the cost of zeroing, like CUDA's __shared__.
// As plain Go the variable starts as garbage, so that a test shows a read of
// what was never written.
func SharedUninit[T any](t Thread) *T {
	return sharedVariable(t, func(p *T) { spoil(reflect.TypeFor[T](), unsafe.Pointer(p)) })
}

func sharedVariable[T any](t Thread, fill func(*T)) *T {
	var pcs [128]uintptr
	var path []byte
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		path = binary.LittleEndian.AppendUint64(path, uint64(pc))
	}
	b := t.state.block
	b.sharedMu.Lock()
	defer b.sharedMu.Unlock()
	variable, ok := b.shared[string(path)].(*T)
	if !ok {
		variable = new(T)
		fill(variable)
		b.shared[string(path)] = variable
	}
	return variable
}

// spoil overwrites every number in a value.
func spoil(t reflect.Type, p unsafe.Pointer) {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			spoil(t.Elem(), unsafe.Add(p, i*t.Elem().Size()))
		}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			spoil(field.Type, unsafe.Add(p, field.Offset))
		}
	case reflect.Int <= kind && kind <= reflect.Complex128:
		for i := range t.Size() {
			*(*byte)(unsafe.Add(p, i)) = 0x5b
		}
	}
}
