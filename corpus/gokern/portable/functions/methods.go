//go:build ignore

// Value and pointer receivers, embedding, method values and expressions.
package main

import "github.com/sworn/sworn/port/gpu"

type account struct{ balance int32 }

func (a account) peek() int32  { return a.balance }
func (a *account) add(n int32) { a.balance += n }

type savings struct {
	rate int32
	account
}

type proxy struct{ *savings }

//gpu:kernel
//trial:run block=4 out=[4]
func Methods(t gpu.Thread, out [][4]int32) {
	s := savings{3, account{int32(t.GlobalID())}}
	early, deposit := s.peek, s.add
	deposit(10)
	proxy{&s}.add(s.rate)
	(*savings).add(&s, 100)
	id := t.GlobalID
	out[id()] = [4]int32{early(), s.peek(), savings.peek(s), (*account).peek(&s.account)}
}
