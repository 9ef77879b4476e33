package compiler

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/internal/compiler"
	"github.com/sworn/sworn/port/internal/compiler/front"
	"github.com/sworn/sworn/port/internal/suite/compiler/trial"
)

// paramTypes has package reflect lay out a kernel's parameters, so that the suite
// checks the compiler's layout against Go's own.
func paramTypes(k *compiler.Kernel) (params []reflect.Type) {
	for _, p := range k.Params {
		if !p.Field {
			params = append(params, reflectType(p.Type))
		}
	}
	return params
}

var basicTypes = map[types.BasicKind]reflect.Type{
	types.Bool: reflect.TypeFor[bool](), types.Uintptr: reflect.TypeFor[uintptr](),
	types.Int: reflect.TypeFor[int](), types.Uint: reflect.TypeFor[uint](),
	types.Int8: reflect.TypeFor[int8](), types.Uint8: reflect.TypeFor[uint8](),
	types.Int16: reflect.TypeFor[int16](), types.Uint16: reflect.TypeFor[uint16](),
	types.Int32: reflect.TypeFor[int32](), types.Uint32: reflect.TypeFor[uint32](),
	types.Int64: reflect.TypeFor[int64](), types.Uint64: reflect.TypeFor[uint64](),
	types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
	types.Complex64: reflect.TypeFor[complex64](), types.Complex128: reflect.TypeFor[complex128](),
}

func reflectType(t types.Type) reflect.Type {
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return reflect.PointerTo(reflectType(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(reflectType(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), reflectType(t.Elem()))
	case *types.Struct:
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflectType(t.Field(i).Type())}
		}
		return reflect.StructOf(fields)
	}
	return basicTypes[t.Underlying().(*types.Basic).Kind()]
}

// pack lays out the arguments, given the device's address of each buffer.
func pack(k *compiler.Kernel, target compiler.Target, args *trial.Args, addresses []driver.Ptr) (packed []driver.Arg) {
	var value driver.Bytes
	param, buffer := -1, -1
	for _, p := range k.Params {
		if !p.Field {
			param++
		}
		if p.Kind == front.Value {
			v := args.Values[param]
			if value = bytes.Clone(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())); len(value) > 0 {
				packed = append(packed, value)
			}
			continue
		}
		buffer++
		address, length := addresses[buffer], args.Buffers[buffer].Slice.Len()
		if length == 0 {
			address = 0
		}
		if !p.Field || target == compiler.SPIRV {
			packed = append(packed, address)
		}
		if p.Field {
			binary.LittleEndian.PutUint64(value[p.Offset:], uint64(address))
		} else if p.Kind == front.Slice {
			packed = append(packed, driver.Value(int64(length)))
		}
	}
	return packed
}
