// kernels/kernels.go in OpenCL C, with the same parameters so that one launch fits both.
#define TILE 16

kernel void Saxpy(float a, global const float *x, long x_len, global float *y, long y_len, global uint *unused) {
	long i = get_global_id(0);
	if (i < y_len)
		y[i] += a * x[i];
}

kernel void Matmul(long n, global const float *a, long a_len, global const float *b, long b_len,
                   global float *c, long c_len, global uint *unused) {
	local float as[TILE][TILE], bs[TILE][TILE];
	long x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (long base = 0; base < n; base += TILE) {
		as[y][x] = a[row * n + base + x];
		bs[y][x] = b[(base + y) * n + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++)
			sum += as[y][k] * bs[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	c[row * n + column] = sum;
}
