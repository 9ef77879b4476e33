// Package offload runs a package's kernels on whichever device is at hand.
//
// "gokern generate" compiles the kernels and writes a typed launcher for each,
// which takes a [Queue] and an [Access] to a [Buffer] in place of each slice:
//
//	q, err := offload.NewQueue("")
//	defer q.Close()
//	x, y := offload.NewBuffer(q, xs), offload.NewBuffer(q, ys)
//	err = LaunchSaxpy(q, gpu.For(len(ys)), 2, x.Read(), y.Write())
//	ys, err = y.Read().Host()
//	fmt.Println("ran on", q.Device())
//
// [Program], [Kernel], [Param], [Value] and [Queue.Launch] are for the
// generated code.
package offload
