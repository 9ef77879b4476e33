//go:build ignore

// Each bound of a slice expression, and a conversion to an array.
package main

//gpu:kernel
//trial:run low=3 high=2 limit=4 x=[4]
//trial:run low=0 high=5 limit=5 x=[4]
//trial:run low=-1 high=2 limit=4 x=[4]
//trial:run low=0 high=3 limit=2 x=[4]
//trial:run low=0 high=2 limit=5 x=[4]
//trial:run low=1 high=2 limit=4 x=[4]
//trial:run low=1 high=3 limit=4 x=[4]
func Bounds(low, high, limit int, x []int32) {
	_ = x[low:high]
	s := x[low:high:limit]
	pair := (*[2]int32)(s)
	pair[1] = 1
}
