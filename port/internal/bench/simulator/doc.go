// Package simulator holds the benchmarks of gpusim, whose peer is the same loop in plain Go.
package simulator
