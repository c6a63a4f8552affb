// A compiled program checks its arguments before it writes anything.
#include <thread>

#include "support/catch.hpp"

namespace gemcut::test::backends_executable {
namespace {

using namespace gem;
using backends::compile;
using backends::Executable;
using Vector = std::vector<double>;

const Program axpy{{add_to(variable("y", {3}), variable("a") * variable("x", {3}))}};

TEST_CASE("Arguments are matched by name and checked", "[backends]") {
  const Executable kernel = compile(axpy);
  const Vector x{1, 2, 3};
  Vector y{10, 20, 30};
  CHECK_REFUSED(InputError, "argument 'x' has 4 entries, but its shape (3,) needs 3",
                kernel({{"a", 2.0}, {"x", Vector(4)}, {"y", y}}));
  CHECK_REFUSED(InputError, "argument 'x' holds float32, but must hold float64",
                kernel({{"a", 2.0}, {"x", std::vector<float>(3)}, {"y", y}}));
  CHECK_REFUSED(InputError, "argument 'y' is const, but the kernel writes it",
                kernel({{"a", 2.0}, {"x", x}, {"y", std::as_const(y)}}));
  CHECK_REFUSED(InputError, "argument 'a' is an integer, but must be an array",
                kernel({{"a", 2}, {"x", x}, {"y", y}}));
  CHECK_REFUSED(InputError, "argument 'a' is missing", kernel({{"x", x}, {"y", y}}));
  CHECK_REFUSED(InputError, "argument 'x' is given twice",
                kernel({{"a", 2.0}, {"x", x}, {"x", x}, {"y", y}}));
  CHECK_REFUSED(InputError, "the kernel has no argument 'b'",
                kernel({{"a", 2.0}, {"b", 2.0}, {"x", x}, {"y", y}}));
  CHECK_REFUSED(InputError, "the kernel takes 3 arguments, not 0", kernel.call({}));
  kernel({{"x", x}, {"y", y}, {"a", 2.0}});
  CHECK(y == Vector{12, 24, 36});
}

TEST_CASE("Inputs may overlap each other but not an output", "[backends]") {
  const Executable kernel = compile(axpy);
  Vector all{1, 2, 3, 0, 0, 0};
  const std::span view{all};
  CHECK_REFUSED(InputError, "argument 'x' overlaps 'y'",
                kernel({{"a", 2.0}, {"x", view.first(3)}, {"y", view.subspan(2, 3)}}));
  kernel({{"a", all[1]}, {"x", view.first(3)}, {"y", view.last(3)}});
  CHECK(all == Vector{1, 2, 3, 2, 4, 6});
}

TEST_CASE("Sizes and index arrays are checked at each call", "[backends]") {
  const Index i{2};
  const Expr map = index_array("map", {2}, size("n"));
  const Executable gather =
      compile({{assign(variable("y", {2})(i), variable("x", {size("n")})(map(i)))}});
  Vector y(2);
  const auto call = [&](std::int64_t n, std::vector<std::int32_t> subscripts) {
    gather({{"n", n}, {"map", subscripts}, {"x", Vector{5, 6, 7}}, {"y", y}});
  };
  CHECK_REFUSED(InputError, "argument 'map' has 3 at position 1, outside [0, 3)", call(3, {0, 3}));
  CHECK_REFUSED(InputError, "argument 'map' has -1 at position 0", call(3, {-1, 0}));
  CHECK_REFUSED(InputError, "has 3 entries, but its shape (4,) needs 4", call(4, {0, 0}));
  CHECK_REFUSED(InputError, "argument 'n' must be an integer, and not negative", call(-3, {0, 0}));
  CHECK_REFUSED(InputError, "argument 'x' is too large to address", call(1LL << 61, {0, 0}));
  CHECK(y == Vector{0, 0});
  call(3, {2, 0});
  CHECK(y == Vector{7, 5});
}

TEST_CASE("A batch stacks every array that it does not share", "[backends]") {
  const auto batched = [](const Expr& count, std::vector<std::string> shared) {
    return Executable{axpy, {}, impero::Batch{count, std::move(shared)}};
  };
  Vector y(6);
  batched(size("cells"),
          {"x"})({{"cells", 2}, {"a", Vector{1, 10}}, {"x", Vector{1, 2, 3}}, {"y", y}});
  CHECK(y == Vector{1, 2, 3, 10, 20, 30});
  CHECK_REFUSED(InputError, "cannot share the output 'y'", batched(size("cells"), {"y"}));
  CHECK_REFUSED(InputError, "cannot share 'w', which is not a parameter",
                batched(size("cells"), {"w"}));
  CHECK_REFUSED(InputError, "a batch's count must be a size", batched(4, {}));
  CHECK_REFUSED(InputError, "the name 'x' is taken", batched(size("x"), {}));
}

TEST_CASE("Threads may compile and call a kernel that needs scratch memory", "[backends]") {
  const Expr n = size("n"), u = variable("u", {n});
  const Index i{n};
  const Program reverse{{assign(u(i), u(n - 1 - i))}};
  const Executable shared = compile(reverse);
  std::vector<Vector> arrays(4, Vector(1000));
  {
    std::vector<std::jthread> threads;
    for (Vector& array : arrays) {
      threads.emplace_back([&] {
        array.front() = 1;
        for (int call = 0; call < 200; ++call) shared({{"n", 1000}, {"u", array}});
        compile(reverse, {.arch = backends::Arch::iso})({{"n", 1000}, {"u", array}});
      });
    }
  }
  Vector expected(1000);
  expected.back() = 1;
  CHECK(std::ranges::count(arrays, expected) == 4);
}

TEST_CASE("An index array without axes is a subscript", "[backends]") {
  const Expr n = size("n");
  const Executable pick =
      compile({{assign(variable("y"), variable("x", {n})(index_array("k", {}, n)))}});
  const Vector x{1, 2, 3};
  double y = 0;
  pick({{"n", 3}, {"x", x}, {"k", std::array{2}}, {"y", y}});
  CHECK(y == 3);
  CHECK_REFUSED(InputError, "argument 'k' has 3 at position 0, outside [0, 3)",
                pick({{"n", 3}, {"x", x}, {"k", std::array{3}}, {"y", y}}));
}

}  // namespace
}  // namespace gemcut::test::backends_executable
