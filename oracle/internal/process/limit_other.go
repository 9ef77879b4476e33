//go:build !linux

package process

func confine(int) {}
