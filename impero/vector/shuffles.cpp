// Networks of shuffles.
//
// The perfect shuffle of N entries takes position p to 2 p mod (N - 1). With L lanes and M fields,
// log2(L) of them take l M + m to L (l M + m) = m L + l, so they transpose for any M.
#include <algorithm>
#include <bit>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/vector/shuffles.hpp>

namespace gemcut::impero {

Expr Shuffler::in_register(const Expr& vector) {
  Expr array = kernel_.new_temporary("v", {lanes_.width}, vector.dtype());
  block_.emplace_back(Allocate{array, Allocate::Space::registers, true});
  block_.emplace_back(Store{array(lanes_.index), vector, Store::Mode::assign, lanes_});
  return array;
}

Expr Shuffler::picked(const Exprs& registers, std::int64_t vector,
                      const Permutation& source) const {
  Exprs entries;
  for (std::int64_t lane = 0; lane < lanes_.width; ++lane) {
    const std::int64_t position = source(vector * lanes_.width + lane);
    entries.push_back(registers[position / lanes_.width](position % lanes_.width));
  }
  return gem::list_tensor(entries)(lanes_.index);
}

/// Swaps one bit of the lane's number with that of the vector's. Processors do these quickest.
Shuffler::Permutation Shuffler::butterfly(std::int64_t bit) const {
  return [bit, high = bit * lanes_.width](std::int64_t p) {
    return ((p & bit) != 0) == ((p & high) != 0) ? p : p ^ bit ^ high;
  };
}

Exprs Shuffler::transposed(const Exprs& vectors, bool splits) {
  const std::int64_t count = std::ssize(vectors);
  const std::int64_t half = count * lanes_.width / 2;
  const Permutation zip = [half](std::int64_t p) { return p / 2 + p % 2 * half; };
  const Permutation unzip = [half](std::int64_t p) { return p % half * 2 + p / half; };
  // Where M is a smaller power of two than L, it is shorter to go the other way round.
  const bool turns_back = std::has_single_bit(vectors.size()) && count < lanes_.width;
  std::vector<Permutation> stages;
  for (std::int64_t bit = 1; bit < (turns_back ? count : lanes_.width); bit *= 2) {
    stages.push_back(count == lanes_.width ? butterfly(bit) : splits != turns_back ? zip : unzip);
  }
  // Each vector is made just before it is first needed, which keeps few of them live.
  std::vector<Exprs> made(stages.size() + 1, Exprs(vectors.size()));
  const auto make = [&](this const auto& self, std::size_t stage, std::int64_t k) -> void {
    if (!made[stage][k].is_scalar()) return;
    for (std::int64_t lane = 0; stage > 0 && lane < lanes_.width; ++lane) {
      self(stage - 1, stages[stage - 1](k * lanes_.width + lane) / lanes_.width);
    }
    made[stage][k] =
        in_register(stage == 0 ? vectors[k] : picked(made[stage - 1], k, stages[stage - 1]));
  };
  Exprs results;
  for (std::int64_t k = 0; k < count; ++k) {
    make(stages.size(), k);
    results.push_back(made.back()[k](lanes_.index));
  }
  return results;
}

Expr Shuffler::sums_of_lanes(Exprs vectors) {
  for (Expr& vector : vectors) vector = in_register(vector);
  for (std::int64_t bit = 1; bit < lanes_.width; bit *= 2) {
    Exprs halves;
    for (std::size_t k = 0; k < vectors.size(); k += 2) {
      Exprs pair(bit + 1, vectors[k]);
      pair.back() = vectors[std::min(k + 1, vectors.size() - 1)];
      halves.push_back(
          in_register(picked(pair, 0, butterfly(bit)) + picked(pair, bit, butterfly(bit))));
    }
    vectors = std::move(halves);
  }
  return vectors.front();
}

}  // namespace gemcut::impero
