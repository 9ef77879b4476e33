// What a C compiler makes of many features. Built for the host it prints the
// words that each thread of the kernel must store.
typedef unsigned u32;
typedef unsigned long long u64;
typedef int int4 __attribute__((vector_size(16)));
typedef unsigned char byte4 __attribute__((vector_size(4)));
typedef short short2 __attribute__((vector_size(4)));

#define CALLED __attribute__((noinline)) static
enum { THREADS = 40, WORDS = 32 };

struct mixed { signed char c; double d; short s[3]; unsigned bits : 5; int sign : 7; };
struct __attribute__((packed)) tight { char c; u64 x; };

const char *names[] = {"zero", "one", "two"};
static const struct mixed table[2] = {{-3, 2.5, {1, -2, 3}, 9, -9}, {4, -1e9, {0}, 31, 63}};

CALLED struct mixed change(struct mixed m, signed char by, _Bool flip) {
	m.c += by, m.d *= flip ? -3 : 7, m.s[by & 1] ^= 0x4001, m.bits += by, m.sign -= 3;
	return m;
}
CALLED u32 ackermann(u32 m, u32 n) { return !m ? n + 1 : !n ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1)); }
CALLED short halve(short x) { return x / 2; }
CALLED short flip(short x) { return ~x; }
static short (*const steps[])(short) = {halve, flip};
CALLED int4 spin(int4 v) { return __builtin_shufflevector(v, v * v, 5, 2, 7, 0); }
CALLED u64 unaligned(const struct tight *p) { return p->x; }

CALLED int sum(int count, ...) {
	__builtin_va_list args;
	__builtin_va_start(args, count);
	int total = 0;
	while (count--) total += __builtin_va_arg(args, int), total += (int)__builtin_va_arg(args, double);
	__builtin_va_end(args);
	return total;
}

static u32 fold(u64 x) { return x ^ x >> 32; }
static u32 single(float x) { u32 b; __builtin_memcpy(&b, &x, 4); return b; }
static u32 twice(double x) { u64 b; __builtin_memcpy(&b, &x, 8); return fold(b); }

static void thread(u32 t, u32 *out) {
	u64 x = (t + 1) * 0x9e3779b97f4a7c15ull;
	u32 y = x >> 29;
	float f = (int)y / 65536.0f;
	*out++ = fold(x / (y | 1)) + fold((long long)x % -977) + (int)y / 7 + y % (t + 1);
	*out++ = __builtin_popcountll(x) + 64 * __builtin_clz(y >> t % 8 | 1) + 4096 * __builtin_ctzll(x | 1ull << 63);
	*out++ = __builtin_bswap32(y) + fold(__builtin_bitreverse64(x)) + __builtin_rotateleft32(y, t / 2) + fold(__builtin_rotateright64(x, t));
	u64 product;
	*out++ = __builtin_mul_overflow(x >> t, (u64)y, &product) + fold(product);
	*out++ = fold(((unsigned __int128)x * x - ((__int128)(long long)x << 61)) >> (40 + t));
	struct mixed m = change(table[t & 1], y, t & 2);
	*out++ = m.c + m.s[0] + m.s[1] + m.s[2] + m.bits + m.sign + twice(m.d);
	*out++ = ackermann(t % 3, t % 4) + steps[t & 1](y) + names[t % 3][2];
	int4 v = spin((int4){t, y >> 20, -5, t * 3});
	*out++ = v[0] + 3 * v[1] + 5 * v[2] + 7 * v[3];
	*out++ = (u32)(((byte4)y + (byte4)fold(x)) >> 1 ^ (byte4)((byte4)y > 99)) + (u32)((short2)y >> 3);
	struct tight packed = {1, x};
	*out++ = fold(unaligned(&packed)) + sum(2, t, 1.5, -7, (double)f);
	*out++ = single(f * f + 1 / f) + single(__builtin_sqrtf(__builtin_fabsf(f))) + single(__builtin_fmaf(f, f, -3));
	*out++ = single(__builtin_floorf(f)) + single(__builtin_roundf(f)) + twice(__builtin_rint(f)) + twice(__builtin_copysign(2.0, f));
	*out++ = twice((double)x / 3) + single((float)(long long)x) + (short)(f / 4) + fold((long long)(f * 1e9)) + single(__builtin_fminf(f, 2));
	_Float16 h = f / 1024, square = h * h;
	*out++ = single(square) + single((_Float16)(square - h)) + (h < square);
	unsigned char bytes[37] = {0};
	for (u32 i = 0; i < t % 37; i++) bytes[i * 7 % 37] = y >> i % 24;
	u32 hash = 0;
	for (u32 i = 0; i < 37; i++) {
		switch (bytes[i] % 9) {
		case 0: continue;
		case 1: hash += i;
		case 2: hash *= 33; break;
		case 3: hash ^= (signed char)bytes[i]; break;
		case 5: if (hash & 4) goto done;
		default: hash -= bytes[i];
		}
	}
done:
	*out++ = hash;
}

#ifdef __NVPTX__
__attribute__((nvptx_kernel)) void k(u32 *out) {
	u32 t = __nvvm_read_ptx_sreg_tid_x();
	thread(t, out + t * WORDS);
}
#else
int main(void) {
	static u32 out[THREADS * WORDS];
	for (u32 t = 0; t < THREADS; t++) thread(t, out + t * WORDS);
	for (u32 i = 0; i < THREADS * WORDS; i++) __builtin_printf("%u\n", out[i]);
}
#endif
