//go:build !linux

package process

func limitFiles(int) {}
