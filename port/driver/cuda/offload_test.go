package cuda_test

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/sworn/sworn/port/driver"
	"github.com/sworn/sworn/port/driver/internal/drivertest"
	"github.com/sworn/sworn/port/driver/plain"
	"github.com/sworn/sworn/port/gpu"
	"github.com/sworn/sworn/port/internal/bundle"
	"github.com/sworn/sworn/port/offload"
)

func TestQueuePrefersCUDAAndItsNewestUsableImage(t *testing.T) {
	calls := useStandIn(t)
	t.Setenv("SWORN_DEVICE", "")
	t.Setenv("SWORN_OPENCL_LIBRARY", "absent.so")
	b := &bundle.Bundle{Kernels: []bundle.Kernel{{Name: "pack", Entry: "pack", Params: []bundle.Param{
		{Kind: bundle.Value, Size: 1}, {Kind: bundle.Pointer, Size: 40}, {Kind: bundle.Value, Size: 12}, {Kind: bundle.Value, Size: 8},
	}}}}
	for _, arch := range []int{50, 80, 90, 70} { // the log tells the images apart by their length
		text := ptx + strings.Repeat(" ", arch-len(ptx))
		b.Images = append(b.Images, bundle.Image{Format: bundle.PTX, Arch: arch, Kernels: []string{"pack"}, Data: []byte(text)})
	}
	file, err := b.Encode()
	drivertest.OK(t, err)
	kernel := &offload.Kernel{Program: &offload.Program{Bundle: file}, Name: "pack"}
	for _, p := range b.Kernels[0].Params {
		kernel.Params = append(kernel.Params, offload.Param(p))
	}

	q, err := offload.NewQueue("")
	drivertest.OK(t, err)
	packed := make([][40]byte, 1)
	out := offload.NewBuffer(q, packed)
	err = q.Launch(kernel, gpu.For(1000), offload.Value(true), out.Discard(), offload.Value([3]int32{1, 2, 3}), offload.Value(-2.0))
	drivertest.OK(t, errors.Join(err, q.Close()))
	want := "0100000000000000" + "00100000127f0000" + "01000000020000000300000000000000" + "00000000000000c0"
	if got := hex.EncodeToString(packed[0][:]); got != want || q.Device().Kind != "cuda" {
		t.Errorf("on %v\n got %s\nwant %s", q.Device(), got, want)
	}
	want = `cuInit(0)
cuCtxCreate(0)
cuModuleLoadDataEx(80 characters)
cuModuleGetFunction(pack)
cuMemAlloc(40)
cuLaunchKernel(pack, grid 4,1,1, block 256,1,1, shared 0)
cuCtxSynchronize
cuMemcpyDtoH(40)
cuCtxDestroy
`
	if got := calls(); got != want {
		t.Errorf("calls:\n%s\nwant:\n%s", got, want)
	}
}

func TestRefusedImageFallsBackUnlessCUDAWasNamed(t *testing.T) {
	calls := useStandIn(t)
	t.Setenv("SWORN_DEVICE", "")
	t.Setenv("SWORN_OPENCL_LIBRARY", "absent.so")
	file, err := (&bundle.Bundle{
		Kernels: []bundle.Kernel{{Name: "greet", Entry: "greet"}},
		Images:  []bundle.Image{{Format: bundle.PTX, Arch: 50, Kernels: []string{"greet"}, Data: []byte("refused")}},
	}).Encode()
	drivertest.OK(t, err)
	runs := 0
	kernel := &offload.Kernel{
		Program: &offload.Program{Bundle: file}, Name: "greet",
		Go: func(*plain.Args) func(gpu.Thread) { return func(gpu.Thread) { runs++ } },
	}

	q, err := offload.NewQueue("")
	drivertest.OK(t, err)
	drivertest.OK(t, errors.Join(q.Launch(kernel, offload.Single()), q.Launch(kernel, offload.Single()), q.Close()))
	if runs != 2 || q.Device().Kind != "plain" || strings.Count(calls(), "cuModuleLoadDataEx") != 1 {
		t.Errorf("%d runs on %v, after the calls\n%s", runs, q.Device(), calls())
	}
	q, err = offload.NewQueue("cuda")
	drivertest.OK(t, err)
	drivertest.Fails(t, q.Launch(kernel, offload.Single()), driver.ErrInvalidImage, "line 1: no .version")
	drivertest.OK(t, q.Close())
}
