// The timed loops: an assembler's without the scatter, and one that does nothing but multiply-adds.
#include <stdint.h>
#include <string.h>
#include <time.h>

typedef void kernel(void*, const void*, const void*, const void*, const int*, const uint8_t*,
                    void*);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Seconds for `sweeps` passes over `count` entities. Sizes and strides are in bytes.
double time_kernel(kernel* tabulate, long sweeps, long count, void* tensor, long tensor_size,
                   const char* w, long w_stride, const void* c, const char* x, long x_stride,
                   const int* entities, const uint8_t* permutations) {
  const double start = now();
  for (long sweep = 0; sweep < sweeps; ++sweep) {
    for (long e = 0; e < count; ++e) {
      memset(tensor, 0, (size_t)tensor_size);
      tabulate(tensor, w + e * w_stride, c, x + e * x_stride, entities + 2 * e,
               permutations + 2 * e, 0);
    }
  }
  return now() - start;
}

// The seconds that the core takes for each multiply-add of its widest vectors, at best.
double time_multiply_add(void) {
  typedef double vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
  enum { chains = 12, rounds = 1000000 };
  static volatile double factor = 0.5;
  static volatile vector result;
  const vector a = factor - (vector){0};
  vector sums[chains];
  for (int k = 0; k < chains; ++k) sums[k] = a + (double)k;
  const double start = now();
  for (long round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (int k = 0; k < chains; ++k) sums[k] = sums[k] * a + a;
  }
  for (int k = 0; k < chains; ++k) result += sums[k];
  return (now() - start) / (chains * rounds);
}
