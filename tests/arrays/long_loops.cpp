// The passes for loops of run-time extent apply where they should, and change no value.
#include <numeric>

#include <gemcut/backends/arrays.hpp>

#include "support/catch.hpp"
#include "support/run.hpp"
#include "support/target.hpp"

namespace gemcut::test::arrays_long_loops {
namespace {

using namespace arrays;
using backends::Arch;

const gem::Expr n = size("n");

/// Checks the values at each size, and gives the loop tree as `pass` leaves it.
std::string after(std::string_view pass, const Array& y, const std::vector<std::int64_t>& sizes,
                  Arch arch = Arch::avx512) {
  std::string text;
  const auto observer = [&](std::string_view stage, const std::string& result) {
    if (stage == pass) text = result;
  };
  std::vector<gem::Values> given;
  for (const std::int64_t size : sizes) given.push_back(with_size("n", size));
  const gem::Program program = program_of({{"y", y}});
  CHECK(compiled_error(program, {.arch = arch, .observer = observer, .threads = {2, 100}}, given) ==
        "");
  if (target() != backends::Device::host) {
    CHECK(compiled_error(program, {.device = target()}, given) == "");
  }
  return text;
}

TEST_CASE("Loops are cut at their conditions, and triangular ones are shortened",
          "[arrays][target]") {
  const Array x = placeholder("x", {n});
  const Array joined = concatenate({pad(x, {{2, 1}}), roll(x, 3)});
  CHECK(occurrences(after("split_loops", joined, {0, 2, 21}), "for ") == 5);
  const Array partial = index_lambda({n}, [&](auto i) {
    return sum.over(0, i, [&](auto j) { return x(j); }) +
           max.over(i, n, [&](auto j) { return x(j); });
  });
  CHECK_THAT(after("split_loops", partial, {0, 1, 21}),
             has("= x[k") && !has("(k <") && !has("<= k"));
}

TEST_CASE("Items with awkward shapes go in the vector lanes, in any number", "[arrays][target]") {
  for (const auto& [rows, dtype, arch] : {std::tuple{3, DType::float64, Arch::avx512},
                                          {13, DType::float64, Arch::avx2},
                                          {2, DType::complex64, Arch::avx512}}) {
    const Array a = placeholder("a", {n, rows, 3}, dtype);
    CHECK_THAT(
        after("stage_items", matmul(a, placeholder("b", {n, 3, 3}, dtype)), {0, 1, 16, 37}, arch),
        has("allocate a_"));
  }
}

TEST_CASE("A remainder overlaps the vector before it, and is summed once", "[arrays][target]") {
  const Array products =
      einsum("eij,ej->ei", placeholder("a", {n, 11, 21}), placeholder("x", {n, 21}));
  CHECK_THAT(after("unroll_and_jam", products, {1, 5}), has("x[e, 13 + l"));
}

TEST_CASE("Large products are blocked, and long sums are cut into chunks", "[arrays][target]") {
  const Array a = placeholder("a", {n, 29}, DType::complex128);
  CHECK_THAT(after("block_products", einsum("ik,jk", a, conj(a)), {0, 1, 27}), has("panels"));
  const Array b = placeholder("b", {n, n});
  CHECK_THAT(after("block_products", sum(b, {0}), {0, 8, 19}), has("// 8"));
}

TEST_CASE("A short axis that leads in every array joins the items", "[arrays]") {
  const Array x = placeholder("x", {n, 2, 3, 5});
  const Array matrix = placeholder("m", {5, 5});
  CHECK_THAT(after("merge_outer_loops", einsum("eabj,ij->eabi", x, matrix), {0, 1, 7}),
             has("x[eab, j]"));
  const Array weights = placeholder("w", {2, 5, 5});
  CHECK_THAT(after("merge_outer_loops", einsum("eabj,aij->eabi", x, weights), {0, 1, 7}),
             has("x[e, a, b, j]"));
}

TEST_CASE("A long output is streamed, wherever it lies", "[arrays]") {
  const Array x = placeholder("x", {n});
  CHECK_THAT(after("stream_outputs", 2.0 * x, {0, 21}), has("streamed"));
  const Kernel kernel = compile({{"y", 2.0 * x}}, {.arch = Arch::avx512, .threads = {2}});
  constexpr std::size_t count = (std::size_t{4} << 20) + 3;
  std::vector<double> from(count), memory(count + 16);
  std::ranges::iota(from, 1);
  const std::size_t aligned = 8 - reinterpret_cast<std::uintptr_t>(memory.data()) / 8 % 8;
  for (const std::size_t start : {aligned, aligned + 1}) {
    const std::span to{&memory[start], count};
    kernel({{"x", from}, {"y", to}});
    CHECK(std::ranges::equal(from, to, [](double a, double b) { return 2 * a == b; }));
  }
}

TEST_CASE("A product with a sparse constant skips its zeros", "[arrays][target]") {
  std::vector<double> entries(400);
  for (std::size_t k = 0; k < entries.size(); k += 7) entries[k] = 0.5 + double(k);
  const Array y = einsum("ij,ekj->eki", constant({20, 20}, entries), placeholder("x", {n, 2, 20}));
  CHECK(occurrences(after("unroll_sparse_tables", y, {9}), " * ") == 58);
}

}  // namespace
}  // namespace gemcut::test::arrays_long_loops
