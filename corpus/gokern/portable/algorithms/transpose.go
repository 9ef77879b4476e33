//go:build ignore

// A padded tile, and a grid that overhangs the matrix.
package main

import "github.com/sworn/sworn/port/gpu"

//gpu:kernel
//trial:run grid=2,2 block=4,4 rows=5 columns=7 in=[35]count out=[35]
func Transpose(t gpu.Thread, rows, columns int, in, out []int16) {
	tile, me, block := gpu.Shared[[4][5]int16](t), t.ThreadIdx(), t.BlockIdx()
	if p := t.GlobalIdx(); p.X < columns && p.Y < rows {
		tile[me.Y][me.X] = in[p.Y*columns+p.X]
	}
	t.Barrier()
	if x, y := block.Y*4+me.X, block.X*4+me.Y; x < rows && y < columns {
		out[y*rows+x] = tile[me.X][me.Y]
	}
}
