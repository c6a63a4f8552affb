// Seeded random array programs give the same values compiled as interpreted.
#include <gemcut/backends/arrays.hpp>
#include <gemcut/gem/index_set.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"
#include "support/target.hpp"

namespace gemcut::test::arrays_random_programs {
namespace {

using namespace arrays;
using backends::Arch;

const gem::Expr n = size("n");
const gem::Expr m = size("m");

/// Each step makes an array from earlier ones. One whose shapes do not fit is tried again.
class RandomArrays {
 public:
  explicit RandomArrays(std::uint64_t seed) : random(seed) {}

  NamedArrays program(int steps, int outputs) {
    for (pool_ = {fresh({n, extent()})}; std::ssize(pool_) <= steps;) {
      try {
        const Array array = step();
        if (array.rank() > 3 || gem::expected_volume(gem::indices_for(array.shape())) > 1e8) {
          continue;
        }
        const Storage storage = random.pick({Storage::stored, Storage::inlined, Storage::function});
        pool_.push_back(random.one_in(5) ? array.with(storage) : array);
      } catch (const Error&) {
        continue;
      }
    }
    NamedArrays named;
    for (int k = 0; k < outputs; ++k) {
      named.emplace_back("out" + std::to_string(k), pool_[steps - 2 * k]);
    }
    return named;
  }

  Random random;

 private:
  gem::Expr extent() { return random.pick<gem::Expr>({n, m, n + 1, 1, 2, 3, 5, 8, 9}); }
  int axis_of(const Array& a) { return random.between(0, std::max<int>(int(a.rank()), 1) - 1); }
  Array earlier() {
    return pool_[random.between(std::max<int>(0, int(pool_.size()) - 4), int(pool_.size()) - 1)];
  }
  std::string name() { return "x" + std::to_string(names_++); }

  Array fresh(const Shape& shape) {
    using enum DType;
    return placeholder(
        name(), shape,
        random.pick({float64, float64, float64, float64, int32, int64, boolean, complex128}));
  }

  Array partner(const Array& a) {
    Shape shape = a.shape();
    if (!shape.empty() && random.one_in(3)) shape.erase(shape.begin());
    return random.one_in(2) ? earlier() : fresh(shape);
  }

  /// Values that every compiler rounds alike, so that a comparison of them is safe.
  Array exact(const Shape& shape) { return placeholder(name(), shape); }

  Array elementwise(const Array& a, const Array& b) {
    switch (random.between(0, 7)) {
      case 0:
        return a + b;
      case 1:
        return a - 0.5 * b;
      case 2:
        return a * b;
      case 3:
        return sin(real(a)) + b / (2 + abs(a));
      case 4:
        return where(exact(a.shape()) < 0.25 || !fresh(b.shape()), a, b);
      case 5:
        return maximum(real(a), imag(b) + 0.25);
      case 6:
        return a + floor_divide(astype(4 * exact(a.shape()), DType::int32), 3) % -2;
      default:
        return a * rint(3 * exact(a.shape())) + log2(2 + abs(b));
    }
  }

  Array rearranged(const Array& a) {
    const int axis = axis_of(a);
    std::vector<Slice> slices(axis + 1);
    std::vector<std::pair<gem::Expr, gem::Expr>> widths(a.rank(), {0, 0});
    switch (random.between(0, 6)) {
      case 0:
        return transpose(a);
      case 1:
        return reshape(a, {-1});
      case 2:
        slices.back() = random.pick<Slice>({{1}, {{}, -1}, {.step = -1}, {1, 4, 2}, {-3}});
        return slice(a, slices);
      case 3:
        return roll(a, random.between(-4, 4), axis);
      case 4:
        return stack({a, partner(a)}, axis);
      case 5:
        return concatenate({a, partner(a), a}, axis);
      default:
        if (!widths.empty()) widths[axis] = {random.between(0, 2), 1};
        return pad(a, widths, 1);
    }
  }

  Array reduced(const Array& a) {
    const Reducer reducer = random.pick({sum, sum, prod, min, max});
    const Array small = reducer.reduction == gem::Reduction::product ? a / (1 + abs(a)) : a;
    // With an entry of padding, no minimum is infinite.
    const Array padded =
        pad(small, std::vector<std::pair<gem::Expr, gem::Expr>>(a.rank(), {1, 0}), 1);
    if (a.rank() == 0 || random.one_in(6)) {
      return a + any(exact({m}) > 0.5) * all(exact({n}) > -0.9);
    }
    if (random.one_in(2)) return reducer(padded, {axis_of(a)});
    const gem::Expr rows = padded.shape().front();
    const bool upper = random.one_in(2);
    return index_lambda({rows}, [&](const Array& i) {
      return reducer.over(upper ? i : 0, upper ? rows : i + 1,
                          [&](const Array& j) { return padded(j); });
    });
  }

  Array step() {
    const Array a = earlier();
    const Shape shape = a.shape();
    const int kind = random.between(0, shape.empty() ? 2 : 10);
    if (kind < 3) return elementwise(a, kind == 0 ? fresh({n, extent()}) : partner(a));
    if (kind < 6) return rearranged(a);
    if (kind < 8) return reduced(a);
    if (kind == 8) return matmul(a, fresh({shape.back(), extent()}));
    const Array longer = concatenate({a, fresh(with_first(shape, 1))});
    const gem::Expr rows = longer.shape().front();
    if (kind == 9) return take(longer, index_placeholder(name(), {extent()}, rows));
    return scatter_add(longer, index_placeholder(name(), {shape.front()}, rows), a);
  }

  static Shape with_first(Shape shape, const gem::Expr& extent) {
    shape.front() = extent;
    return shape;
  }

  Arrays pool_;
  int names_ = 0;
};

void check_against_interpreter(std::uint64_t seed, backends::Device device,
                               backends::Mapping mapping = {}) {
  CAPTURE(seed);
  RandomArrays generator{seed};
  const gem::Program program = program_of(generator.program(9, 2));
  const backends::Options options{
      .device = device,
      .arch = generator.random.pick({Arch::native, Arch::native, Arch::avx2, Arch::iso}),
      .threads = {.count = 2, .least_work = 50},
      .mapping = mapping};
  std::optional<backends::Executable> executable;
  CHECK_NOTHROW(executable.emplace(program, options));
  if (!executable) return;
  for (const auto& [rows, columns] : {std::pair{0, 1}, {1, 0}, {3, 2}, {19, 9}}) {
    CAPTURE(rows, columns);
    const gem::Values values =
        random_values(executable->parameters(), generator.random,
                      {{"n", {std::int64_t{rows}}}, {"m", {std::int64_t{columns}}}});
    CHECK(difference(run(*executable, values), interpret(program, values), 1e-11) == "");
  }
}

TEST_CASE("Random array programs agree with the interpreter", "[arrays][target][slow]") {
  std::vector<std::uint64_t> all_seeds = seeds(12);
  all_seeds.push_back(325);    // A helper function that stores a part of an intermediate.
  all_seeds.push_back(1012);   // One entry of an index array, under two guards.
  all_seeds.push_back(3069);   // A helper function would need a temporary of run-time size.
  all_seeds.push_back(15083);  // A guard that is too long to be written out.
  for (const std::uint64_t seed : all_seeds) {
    check_against_interpreter(seed, seed % 12 == 7 ? devices.back() : target());
  }
}

#if GEMCUT_TEST_OPENCL
TEST_CASE("Random array programs on work-groups agree with the interpreter", "[arrays][groups]") {
  for (const std::uint64_t seed : seeds(2)) {
    check_against_interpreter(seed, backends::Device::opencl, backends::Mapping::gpu);
  }
}
#endif

}  // namespace
}  // namespace gemcut::test::arrays_random_programs
