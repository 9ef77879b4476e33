package layout

import (
	"go/token"
	"go/types"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomType(rng *rand.Rand, depth int) types.Type {
	switch choice := rng.IntN(6); {
	case depth == 0 || choice < 2:
		return types.Typ[types.Bool+types.BasicKind(rng.IntN(int(types.UnsafePointer)))]
	case choice == 2:
		return types.NewArray(randomType(rng, depth-1), rng.Int64N(3)*rng.Int64N(30))
	case choice == 3:
		return types.NewSlice(randomType(rng, 0))
	}
	fields := make([]*types.Var, rng.IntN(5))
	for i := range fields {
		fields[i] = types.NewField(token.NoPos, nil, "_", randomType(rng, depth-1), false)
	}
	return types.NewStruct(fields, nil)
}

func TestLayoutIsGc(t *testing.T) {
	rng, gc := rand.New(rand.NewPCG(1, 2)), types.SizesFor("gc", "amd64")
	for range 5000 {
		kind := randomType(rng, 3)
		shape := Shapes{}.Of(kind)
		if shape.Size != gc.Sizeof(kind) || shape.Align != gc.Alignof(kind) {
			t.Fatalf("%v: size %d, alignment %d", kind, shape.Size, shape.Align)
		}
		if s, ok := kind.(*types.Struct); ok && !slices.Equal(shape.Fields, gc.Offsetsof(slices.Collect(s.Fields()))) {
			t.Fatalf("%v: offsets %v", kind, shape.Fields)
		}
	}
}

func TestUnsupported(t *testing.T) {
	number := types.Typ[types.Int]
	for want, kind := range map[string]types.Type{
		"maps":             types.NewArray(types.NewMap(number, number), 2),
		"channels":         types.NewChan(types.SendRecv, number),
		"types this large": types.NewArray(types.NewArray(number, 1<<35), 1<<35),
	} {
		if got := (Shapes{}).Of(kind).Unsupported; got != want {
			t.Errorf("%v: got %q", kind, got)
		}
	}
}
