// The kernels of kernels.go, as one writes them in CUDA C. Each takes a length after
// each pointer, so that the two have the same arguments; one that is unused costs nothing.
#include <__clang_cuda_builtin_vars.h>
#define __global__ extern "C" __attribute__((global))
#define __shared__ __attribute__((shared))
#define atomicAdd(p, v) __nvvm_atom_add_gen_i((int *)(p), v)
#define sqrtf __builtin_sqrtf

__global__ void Saxpy(float a, const float *x, long, float *y, long n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

#define TILE 16

__global__ void MatMul(int n, const float *a, long, const float *b, long, float *c, long) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
  float sum = 0;
  for (int k = 0; k < n; k += TILE) {
    left[y][x] = a[row * n + k + x];
    right[y][x] = b[(k + y) * n + column];
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void Reduce(const float *x, long, float *sums, long) {
  __shared__ float partial[256];
  int me = threadIdx.x;
  partial[me] = x[blockIdx.x * blockDim.x + me];
  for (int step = blockDim.x / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (me < step) partial[me] += partial[me + step];
  }
  if (me == 0) sums[blockIdx.x] = partial[0];
}

__global__ void Scan(int *x, long) {
  __shared__ int s[256];
  int me = threadIdx.x, i = blockIdx.x * blockDim.x + me;
  int sum = s[me] = x[i];
  for (int step = 1; step < 256; step *= 2) {
    __syncthreads();
    if (me >= step) sum += s[me - step];
    __syncthreads();
    s[me] = sum;
  }
  x[i] = sum;
}

__global__ void Histogram(const unsigned char *data, long n, unsigned *counts, long) {
  __shared__ unsigned bins[256];
  int me = threadIdx.x;
  bins[me] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + me; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[data[i]], 1);
  __syncthreads();
  atomicAdd(&counts[me], bins[me]);
}

__global__ void Stencil(int width, int height, const float *in, long, float *out, long) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
    int i = y * width + x;
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
  }
}

__global__ void Bitonic(int *keys, long) {
  __shared__ int s[256];
  int me = threadIdx.x, i = blockIdx.x * blockDim.x + me;
  s[me] = keys[i];
  __syncthreads();
  for (int size = 2; size <= 256; size <<= 1) {
    for (int stride = size >> 1; stride > 0; stride >>= 1) {
      int other = me ^ stride;
      if (other > me) {
        int a = s[me], b = s[other];
        if ((a > b) == ((me & size) == 0)) s[me] = b, s[other] = a;
      }
      __syncthreads();
    }
  }
  keys[i] = s[me];
}

struct body { float x, y, z, mass; };

__global__ void NBody(const body *bodies, long n, body *pulls, long) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  body me = bodies[i], pull = {};
  for (int j = 0; j < n; j++) {
    body other = bodies[j];
    float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
    float inverse = 1 / sqrtf(x * x + (y * y + (z * z + 1e-3f)));
    float scale = other.mass * inverse * inverse * inverse;
    pull.x += x * scale, pull.y += y * scale, pull.z += z * scale;
  }
  pulls[i] = pull;
}

__global__ void Hash(const unsigned *words, long, unsigned *hashes, long) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = 0;
  for (int j = 0; j < 8; j++) {
    h ^= __builtin_rotateleft32(words[i * 8 + j] * 0xcc9e2d51, 15) * 0x1b873593;
    h = __builtin_rotateleft32(h, 13) * 5 + 0xe6546b64;
  }
  hashes[i] = h ^ h >> 16;
}
