// Loops that move a contraction's data and compute next to nothing.
#ifdef __AVX512F__
#include <immintrin.h>
#endif

#include "rivals.hpp"

namespace bench {
namespace {

using Line = double __attribute__((vector_size(64), may_alias));

/// Eight elements fill whole lines. Their reads and writes are interleaved evenly.
template <class Store>
Rival sweep(int a_size, int b_size, int y_size, Store store) {
  return [=](const Batch& batch) {
    const auto* a = reinterpret_cast<const Line*>(batch.a);
    const auto* b = reinterpret_cast<const Line*>(batch.b);
    auto* y = reinterpret_cast<Line*>(batch.y);
    Line first{};
    Line second{};
    int a_due = 0;
    int b_due = 0;
    for (const Line* end = y + batch.count / 8 * y_size; y != end; ++y) {
      for (a_due += a_size; a_due >= y_size; a_due -= y_size) first += *a++;
      for (b_due += b_size; b_due >= y_size; b_due -= y_size) second += *b++;
      store(y, first + second);
    }
  };
}

}  // namespace

std::vector<Rival> memory_sweeps(int a_size, int b_size, int y_size) {
  std::vector<Rival> sweeps{
      sweep(a_size, b_size, y_size, [](Line* place, const Line& line) { *place = line; })};
#ifdef __AVX512F__
  sweeps.push_back(sweep(a_size, b_size, y_size, [](Line* place, const Line& line) {
    _mm512_stream_pd(reinterpret_cast<double*>(place), line);
  }));
#endif
  return sweeps;
}

}  // namespace bench
