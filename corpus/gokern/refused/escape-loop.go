//go:build ignore

// A list with a new node in each round needs the heap.
package main

type node struct{ next *node }

//gpu:kernel
func Kernel(n int, out *int) {
	var head *node
	for range n {
		head = &node{head} // ERROR 15 escapes from its loop iteration
	}
	for ; head != nil; head = head.next {
		*out++
	}
}
