// Package driver loads device code, moves memory and launches kernels. It is
// the user-level compute API of gdev and CUDA, without their implicit state.
//
// A [Device] comes from a back end's package: simulator, plain, opencl or cuda.
// Opening it gives a [Context], which owns memory and modules:
//
//	ctx, err := simulator.Device(simulator.Options{}).Open()
//	defer ctx.Close()
//	module, err := ctx.Load(cubin)
//	kernel, err := module.Function("set42")
//	out, err := ctx.Alloc(4)
//	err = kernel.Launch(driver.Shape{}, out)
//	err = ctx.Read(result, out)
//
// Launch only starts a kernel. What goes wrong while it runs is returned by
// [Context.Synchronize], or by the next copy, which waits for it. Every error
// wraps a [Code]. All methods may be called from several goroutines.
package driver
