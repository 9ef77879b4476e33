// Package front turns the device part of a Go package into go/ssa.
//
// Only what a kernel reaches matters. A package is type-checked with stand-ins for
// its imports; the declarations that the kernels reach say which imports are needed;
// those are loaded, and so on until nothing is missing. Host code therefore costs
// little, and need not compile yet: it may call launchers that are still to be
// generated. What was not reached is dropped before go/ssa sees it.
package front
