//go:build ignore

// Nodes in a local array that point to each other.
package main

import "github.com/sworn/sworn/port/gpu"

type node struct {
	value int32
	next  *node
}

//gpu:kernel
//trial:run block=4 x=[24]-50..50
func SortList(t gpu.Thread, x []int32) {
	mine := x[t.GlobalID()*6:][:6]
	var pool [6]node
	var head *node
	for i, v := range mine {
		link := &head
		for *link != nil && (*link).value < v {
			link = &(*link).next
		}
		pool[i] = node{v, *link}
		*link = &pool[i]
	}
	for n := head; n != nil; n, mine = n.next, mine[1:] {
		mine[0] = n.value
	}
}
