// Package ir is the kernel compiler's SSA form.
//
// A [Module] holds kernels and nothing else: the importer inlines every call.
// A kernel is a [Function] of basic blocks, each a list of values that ends in a
// terminator. A [Value] is one operation and its result, always a scalar; structs,
// slices and small arrays are spread over several values, and large arrays live in
// memory. Memory is untyped: an [Object] is a run of bytes, reached through PtrAdd.
//
// There are two levels of [Op]. Go-level ops (checks, copies, intrinsics) come from
// the importer, and package lower rewrites them. LLVM-level ops map one to one onto
// LLVM instructions, and have their meaning: a shift past the width or a division by
// zero is undefined, so the importer guards them.
//
// Constants, parameters and addresses of objects belong to no block. Every value
// knows its uses, so [Value.ReplaceWith] redirects them, and [Value.Erase] refuses
// while any is left. [Function.Verify] checks all of this between passes.
//
// The printed form is
//
//	b0:
//	  v3 = PtrAdd ptr %x, v2
//	  v4 = Load f32 v3
//	  Branch v5 -> b1, b2
package ir
