// What the array operations mean, by the interpreter, against values worked out with NumPy's rules.
#include <cmath>
#include <numeric>

#include <gemcut/gem/arrays.hpp>

#include "support/catch.hpp"

namespace gemcut::test::arrays_language {
namespace {

using namespace arrays;
using List = std::vector<double>;
using enum DType;

const gem::Expr n = size("n");

List entries(const Array& array, std::int64_t size = 0) {
  List list;
  for (const gem::Number& entry : evaluate(array.dense(), {{"n", {size}}})) {
    list.push_back(gem::as_double(entry));
  }
  return list;
}

Array vector_of(const List& values, DType dtype = float64) {
  return constant({values.size()}, values, dtype);
}

Array counting(const Shape& shape) { return reshape(arange(*gem::constant_size(shape)), shape); }

/// What Python's `range(size)[start:stop:step]` holds.
List python_slice(int size, std::optional<int> start, std::optional<int> stop, int step) {
  const auto place = [&](int end) {
    return std::clamp(end < 0 ? end + size : end, step < 0 ? -1 : 0, step < 0 ? size - 1 : size);
  };
  const int last = stop ? place(*stop) : step < 0 ? -1 : size;
  List list;
  for (int k = start      ? place(*start)
               : step < 0 ? size - 1
                          : 0;
       step < 0 ? k > last : k < last; k += step) {
    list.push_back(k);
  }
  return list;
}

TEST_CASE("Dtypes are promoted as in NumPy, with C++ numbers weak", "[arrays]") {
  const auto of = [](DType dtype) { return placeholder("x", {2}, dtype); };
  CHECK((of(int32) + of(float32)).dtype() == float64);
  CHECK((of(boolean) * of(float32)).dtype() == float32);
  CHECK((of(float64) * of(complex64)).dtype() == complex128);
  CHECK((of(int32) * of(int64)).dtype() == int64);
  CHECK((of(boolean) + of(boolean)).dtype() == boolean);
  CHECK((of(float32) * 2.5).dtype() == float32);
  CHECK((of(float32) * astype(2.5, float64)).dtype() == float64);
  CHECK((of(float32) * gem::Complex{0, 1}).dtype() == complex64);
  CHECK((of(int32) + 1).dtype() == int32);
  CHECK((of(int32) + 1.0).dtype() == float64);
  CHECK((of(boolean) + 1).dtype() == int64);
  CHECK((of(int32) / of(int32)).dtype() == float64);
  CHECK(sqrt(of(int32)).dtype() == float64);
  CHECK(abs(of(complex64)).dtype() == float32);
  CHECK(sum(of(int32)).dtype() == int64);
  CHECK(max(of(int32)).dtype() == int32);
  CHECK(einsum("i,i", of(int32), of(int32)).dtype() == int32);
  CHECK_REFUSED(InputError, "out of range for int32", of(int32) + (std::int64_t{1} << 40));
  CHECK_REFUSED(InputError, "found booleans", of(boolean) - of(boolean));
}

TEST_CASE("Shapes broadcast, with run-time sizes too", "[arrays]") {
  CHECK(entries(reshape(arange(n), {n, 1}) * 10 + arange(2), 2) == List{0, 1, 10, 11});
  const Array x = placeholder("x", {n});
  CHECK((concatenate({slice(x, {{1}}), slice(x, {{{}, 1}})}) + x).shape() == Shape{n});
  CHECK_REFUSED(InputError, "shapes (n,) and (3,) do not broadcast", x + arange(3));
  CHECK_REFUSED(InputError, "do not broadcast", x + slice(x, {{{}, 500}}));
  CHECK_REFUSED(UnsupportedError, "multiplies two sizes", placeholder("y", {n * n}));
  CHECK_REFUSED(InputError, "must take 2 indices", index_lambda({2, 2}, [](auto i) { return i; }));
}

TEST_CASE("Division rounds down, and a remainder has the divisor's sign", "[arrays]") {
  for (const DType dtype : {int32, float64}) {
    const Array a = vector_of({7, -7, 7, -7, 6}, dtype);
    const Array b = vector_of({2, 2, -2, -2, -3}, dtype);
    CHECK(entries(floor_divide(a, b)) == List{3, -4, -4, 3, -2});
    CHECK(entries(a % b) == List{1, 1, -1, -1, 0});
  }
  CHECK(entries(signbit(vector_of({-6, 6}) % vector_of({3, -3}))) == List{0, 1});
  CHECK(entries(signbit(floor_divide(vector_of({-1, -0.0}), vector_of({-3, 3})))) == List{0, 1});
  CHECK(entries(floor_divide(arange(2), 0) + arange(2) % 0) == List{0, 0});
  CHECK(entries(floor_divide(vector_of({1}), 0.1)) == List{9});
  CHECK(entries(astype(vector_of({-1.7, 2.9, 1e30}), int32)) == List{-1, 2, -0x1p31});
  CHECK(entries(pow(arange(4), 3)) == List{0, 1, 8, 27});
}

TEST_CASE("Reductions cover several axes, and empty ones give their identity", "[arrays]") {
  const Array a = counting({2, 2, 3});
  CHECK(entries(sum(a, {0, -1})) == List{24, 42});
  CHECK(entries(prod(a + 1, {0, 1})) == List{280, 880, 1944});
  CHECK(entries(min(5 - a, {2})) == List{3, 0, -3, -6});
  CHECK(entries(max(a)) == List{11});
  CHECK(entries(any(a > 8, {1, 2})) == List{0, 1});
  CHECK(entries(all(a, {1, 2})) == List{0, 1});
  const Array none = 1.0 * arange(n);
  CHECK(entries(stack({sum(none), prod(none), min(none), max(none), any(none), all(none)})) ==
        List{0, 1, HUGE_VAL, -HUGE_VAL, 0, 1});
  CHECK(std::isnan(entries(max(vector_of({1, NAN, 2}))).front()));
  CHECK_REFUSED(InputError, "an axis is given twice", sum(a, {0, -3}));
  CHECK_REFUSED(UnsupportedError, "takes only reals", max(placeholder("z", {2}, complex128)));
}

TEST_CASE("The bounds of a reduction may be triangular, nested or empty", "[arrays]") {
  const auto itself = [](const Array& j) { return j; };
  CHECK(entries(index_lambda({n}, [&](auto i) { return sum.over(0, i + 1, itself); }), 4) ==
        List{0, 1, 3, 6});
  CHECK(entries(index_lambda({n}, [&](auto i) { return prod.over(i + 1, n, itself); }), 4) ==
        List{6, 6, 3, 1});
  CHECK(entries(index_lambda({n}, [&](auto i) { return sum.over(i, 2, itself); }), 4) ==
        List{1, 1, 0, 0});
  const Array triples = sum.over(0, n, [&](auto i) {
    return sum.over(0, i, [&](auto j) { return sum.over(0, j, [](auto) { return 1; }); });
  });
  CHECK(entries(triples, 6) == List{20});
  CHECK(entries(max.over({{1, 3}, {-2, n}}, [](auto i, auto j) { return i * j; }), 5) == List{8});
  CHECK_REFUSED(InputError, "nothing limits the bound",
                sum.over(0, placeholder("k", {}, int64), itself));
}

TEST_CASE("Slices follow Python for every size", "[arrays]") {
  const std::vector<std::optional<int>> ends{std::nullopt, -5, -2, -1, 0, 1, 3};
  for (const auto& start : ends) {
    for (const auto& stop : ends) {
      for (const int step : {1, 2, -1, -3}) {
        const Array part = slice(arange(n), {{start, stop, step}});
        for (const int size : {0, 1, 2, 4, 7}) {
          CAPTURE(start.value_or(99), stop.value_or(99), step, size);
          REQUIRE(entries(part, size) == python_slice(size, start, stop, step));
        }
      }
    }
  }
}

TEST_CASE("Entries are rearranged as in NumPy", "[arrays]") {
  const Array a = counting({2, 3});
  const Array x = arange(n);
  CHECK(entries(transpose(a)) == List{0, 3, 1, 4, 2, 5});
  CHECK(entries(reshape(transpose(a), {1, -1, 3})(0, 1)) == List{4, 2, 5});
  CHECK(reshape(placeholder("u", {n, 2, 3}), {-1, 3}).shape() == Shape{2 * n, 3});
  CHECK(entries(reshape(arange(2 * n), {n, 2})(1), 3) == List{2, 3});
  CHECK(entries(roll(x, 5), 3) == List{1, 2, 0});
  CHECK(entries(roll(a, 1)) == List{5, 0, 1, 2, 3, 4});
  CHECK(entries(roll(a, -1, 1)) == List{1, 2, 0, 4, 5, 3});
  CHECK(entries(stack({x, -x}, -1), 2) == List{0, 0, 1, -1});
  CHECK(entries(concatenate({x, vector_of({0.5}), slice(x, {{2}})}), 3) == List{0, 1, 2, 0.5, 2});
  CHECK(entries(concatenate({slice(x, {{2}}), x}), 1) == List{0});
  CHECK(entries(pad(a, {{0, 1}, {1, 0}}, 9)) == List{9, 0, 1, 2, 9, 3, 4, 5, 9, 9, 9, 9});
  CHECK(entries(take(a, vector_of({2, 0}, int32), 1)) == List{2, 0, 5, 3});
  CHECK(entries(scatter_add(a, vector_of({1, 1}, int32), a)) == List{0, 1, 2, 6, 9, 12});
  CHECK_REFUSED(InputError, "different numbers of entries", reshape(a, {4, -1}));
  CHECK_REFUSED(UnsupportedError, "multiply an index by a size", reshape(arange(2 * n), {2, n}));
  CHECK_REFUSED(InputError, "each of 2 axes once", transpose(a, {0, 0}));
  CHECK_REFUSED(InputError, "shapes (2, 3) and (3, 2) differ", concatenate({a, transpose(a)}));
  CHECK_REFUSED(InputError, "there is no axis 2", roll(a, 1, 2));
}

TEST_CASE("einsum and matmul contract", "[arrays]") {
  const Array a = counting({2, 3});
  CHECK(entries(matmul(a, transpose(a))) == List{5, 14, 14, 50});
  CHECK(entries(matmul(arange(2), a)) == List{3, 4, 5});
  CHECK(entries(matmul(counting({2, 1, 2}), arange(2))) == List{1, 3});
  CHECK(entries(einsum("ii", counting({3, 3}))) == List{12});
  CHECK(entries(einsum("e,ij->ei", arange(n), a), 2) == List{0, 0, 3, 12});
  CHECK_REFUSED(InputError, "matmul(): shapes (2, 3) and (1,)", matmul(a, arange(1)));
  CHECK_REFUSED(InputError, "'j' has the extent 2 in operand 1", einsum("ij,jk", a, a));
}

TEST_CASE("A program called from another gives what it gives alone", "[arrays]") {
  const Array v = placeholder("v", {size("m") + 1});
  const Array scale = placeholder("scale");
  const NamedArrays callee{{"total", sum(placeholder("steps", {size("m")}))},
                           {"steps", scale * (slice(v, {{1}}) - slice(v, {{{}, -1}}))}};
  const Array squares = pow(1.0 * counting({2, 3}), 2);
  const auto of_row = [&](const char* output) {
    return index_lambda({2}, [&](auto e) {
      return call(callee, {{"v", squares(e)}, {"scale", e + 1.0}}).at(output);
    });
  };
  CHECK(entries(of_row("steps")) == List{1, 3, 14, 18});
  CHECK(entries(of_row("total")) == List{4, 32});
  const Array w = placeholder("w", {size("m")});
  const NamedArrays padding{{"padded", pad(w, {{1, 0}}, size("m"))}};
  const Array tail = slice(1.0 * arange(n), {{3}});
  CHECK(entries(call(padding, {{"w", tail}}).at("padded"), 1) == List{0});
  CHECK(entries(call(padding, {{"w", tail}}).at("padded"), 4) == List{1, 3});
  CHECK_REFUSED(InputError, "'scale' is missing", call(callee, {{"v", squares(0)}}));
  CHECK_REFUSED(InputError, "must be float64 of shape (3,)",
                call(callee, {{"v", arange(3)}, {"scale", 1}}));
  CHECK_REFUSED(InputError, "each need the other",
                program_of({{"a", placeholder("b")}, {"b", placeholder("a")}}));
}

}  // namespace
}  // namespace gemcut::test::arrays_language
