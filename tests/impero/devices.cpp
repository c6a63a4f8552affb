// Barriers, races and the listing, on loop trees that are tagged by hand.
#include <gemcut/backends/device_code.hpp>
#include <gemcut/impero.hpp>
#include <gemcut/impero/device/forward_copies.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/ragged.hpp>

#include "support/catch.hpp"

namespace gemcut::test::impero_devices {
namespace {

using namespace gem;
using namespace impero;
using Role = Loop::Role;
using Scope = Barrier::Scope;

const Expr n = size("n");
const Expr x = variable("x", {n, 8}), y = variable("y", {n, 8});
const Expr t = variable({.name = "t", .kind = Symbol::Kind::temporary}, {8}, DType::float64);
const Index g{n, "g"}, i{8, "i"}, j{8, "j"};

Loop each(const Index& index, Block body) { return {index, std::move(body), Role::work_item}; }

Kernel in_groups(Block body, int group_size = 8) {
  body.insert(body.begin(), Allocate{t});
  using Intent = Parameter::Intent;
  return {
      "f",
      {{x, Intent::in}, {y, Intent::in_out}, {n, Intent::size}},
      {Loop{.index = g, .body = std::move(body), .role = Role::group, .group_size = group_size}},
      1};
}

const Loop fill = each(i, {Store{t(i), x(g, i)}});
const Loop mirror = each(j, {Store{y(g, j), t(7 - Expr{j}), Store::Mode::add}});

int barriers_in(const Kernel& kernel) {
  return occurrences(to_string(insert_barriers(kernel)), "local barrier");
}

TEST_CASE("A barrier stands only where one work-item depends on another", "[impero]") {
  CHECK(barriers_in(in_groups({fill, mirror})) == 1);
  CHECK(barriers_in(in_groups({fill, each(j, {Store{y(g, j), t(j)}})})) == 0);
  CHECK(barriers_in(in_groups({fill, mirror}, 1)) == 0);
  // Among four work-items, iterations 1 and 5 fall to the same one.
  const Index half{4, "half"};
  const Loop upper = each(half, {Store{y(g, half), t(Expr{half} + 4)}});
  CHECK(barriers_in(in_groups({fill, upper}, 4)) == 0);
  CHECK(barriers_in(in_groups({fill, upper}, 8)) == 1);
  // The next round overwrites what this one reads.
  CHECK(barriers_in(in_groups({Loop{Index{3}, {fill, mirror}}})) == 2);
  CHECK(barriers_in(in_groups({fill, Barrier{}, mirror})) == 1);
}

TEST_CASE("Arrays that take turns in local memory are kept apart by a barrier", "[impero]") {
  Kernel kernel = in_groups({fill, each(j, {Store{y(g, j), t(j)}})});
  const Expr u = kernel.new_temporary("u", {8}, DType::float64);
  append(std::get<Loop>(kernel.body[0]).body,
         {Allocate{u}, each(i, {Store{u(7 - Expr{i}), x(g, i)}}),
          each(j, {Store{y(g, j), u(7 - Expr{j}), Store::Mode::add}})});
  const auto source = [&](bool reuse) {
    return backends::generate_for_device(
               kernel, {}, {.device = backends::Device::cuda, .placement = {.reuse = reuse}})
        .source;
  };
  CHECK(occurrences(source(true), "__shared__") == 1);
  CHECK(occurrences(source(true), "__syncthreads") == 1);
  CHECK(occurrences(source(false), "__shared__") == 2);
  CHECK(occurrences(source(false), "__syncthreads") == 0);
}

TEST_CASE("An array in local memory is laid out for the work-items that reach it", "[impero]") {
  const Index a{16, "a"}, b{16, "b"};
  const Expr from = variable("x", {n, 16, 16}), to = variable("y", {n, 16, 16});
  const Expr tile = reshaped(t, {16, 16});
  const auto source = [&](const Expr& written, const Expr& read) {
    Kernel kernel = in_groups({each(a, {each(b, {Store{written, from(g, a, b)}})}),
                               each(a, {each(b, {Store{to(g, a, b), read}})})},
                              256);
    kernel.parameters[0].variable = from;
    kernel.parameters[1].variable = to;
    std::get<Loop>(kernel.body[0]).body[0] = Allocate{tile};
    return backends::generate_for_device(kernel, {}, {.device = backends::Device::cuda}).source;
  };
  // Sixteen doubles fill the banks, so a column that is not padded lies in one of them.
  CHECK_THAT(source(tile(a, b), tile(a, b)), has("t0[16 * a + b]"));
  CHECK_THAT(source(tile(b, a), tile(b, a)), has("t0[16 * a + b]") && has("[256];"));
  CHECK_THAT(source(tile(a, b), tile(b, a)), has("t0[17 * a + b]") && has("[272];"));
}

TEST_CASE("A copy is read through unless its source changes", "[impero]") {
  const Expr u = variable({.name = "u", .kind = Symbol::Kind::temporary}, {8}, DType::float64);
  const Loop load{i, {Store{t(i), x(0, i)}}}, copy{i, {Store{u(i), -t(7 - Expr{i})}}};
  const Loop use{j, {Store{y(0, j), u(floor_divide(j, 2))}}};
  const auto keeps_copy = [&](Block body) {
    body.insert(body.begin(), {Allocate{t}, Allocate{u}});
    const Kernel kernel = remove_unused(forward_copies({"f", {}, std::move(body)}));
    return allocated_in(kernel.body).contains(u);
  };
  CHECK_FALSE(keeps_copy({load, copy, use}));
  CHECK(keeps_copy({load, copy, load, use}));
  CHECK(keeps_copy({load, copy, Store{u(0), t(0)}, use}));
  CHECK(keeps_copy({Loop{i, {Store{t(0), x(0, i)}, Store{u(i), t(0)}}}, use}));
  CHECK(keeps_copy({load, Loop{j, {Loop{i, {Store{u(i), t(j)}}}}}, use}));
}

TEST_CASE("A race is a compile error", "[impero]") {
  const auto check = [](Block body) { check_races(in_groups(std::move(body))); };
  CHECK_REFUSED(InputError, "loop over 'i': one may write 't0",
                check({each(i, {Store{t(floor_divide(i, 2)), x(g, i)}})}));
  CHECK_REFUSED(InputError, "another may read", check({each(i, {Store{t(i), t(7 - Expr{i})}})}));
  CHECK_REFUSED(InputError, "loop over 'g'",
                check({each(i, {Store{y(0, i), x(g, i), Store::Mode::add}})}));
  CHECK_NOTHROW(check({each(i, {Store{y(0, i), x(g, i), Store::Mode::atomic_add}})}));
  CHECK_REFUSED(InputError, "every work-item would write", check({Store{t(0), x(g, 0)}}));

  const auto through = [&](std::vector<double> places) {
    check({each(i, {Store{t(literal({8}, places, DType::int32)(i)), x(g, i)}})});
  };
  CHECK_NOTHROW(through({3, 1, 4, 0, 5, 7, 2, 6}));
  CHECK_REFUSED(InputError, "a race", through({3, 1, 4, 1, 5, 7, 2, 6}));
}

TEST_CASE("A barrier that only some work-items would reach is refused", "[impero]") {
  CHECK_REFUSED(InputError, "only some may reach it",
                insert_barriers(in_groups({each(i, {only_if(Expr{i} < 3, {Barrier{}})})})));
  CHECK(barriers_in(in_groups({only_if(Expr{g} < 3, {fill, Barrier{}})})) == 1);
}

TEST_CASE("A listing answers questions about a schedule", "[impero]") {
  Kernel kernel = in_groups({fill, mirror});
  kernel.body.emplace_back(each(g, {Loop{i, {Store{y(g, i), x(g, 0), Store::Mode::add}}}}));
  const Listing listing{insert_barriers(kernel)};
  CHECK(to_string(listing) == R"(call f_0
  enter g < n as groups, 8 work-items to a group
    allocate t0: float64(8,)
    enter i < 8 as work-items
      t0[i] = x[g, i]
    leave i
    local barrier
    enter j < 8 as work-items
      y[g, j] += t0[7 - j]
    leave j
  leave g
return from f_0
global barrier
call f_1
  enter g < n as work-items
    enter i < 8
      y[g, i] += x[g, 0]
    leave i
  leave g
return from f_1
)");
  using Positions = std::vector<std::size_t>;
  const auto statements = [&](std::optional<std::size_t> block) {
    return Positions{listing.statements_in(block).begin(), listing.statements_in(block).end()};
  };
  const auto indices = [](const std::vector<const Loop*>& loops) {
    Indices result;
    for (const Loop* loop : loops) result.push_back(loop->index);
    return result;
  };
  CHECK(listing.sub_kernels() == Positions{0, 13});
  CHECK(statements({}) == Positions{2, 4, 8, 16});
  CHECK(statements(0) == Positions{2, 4, 8});
  CHECK(statements(7) == Positions{8});
  CHECK((indices(listing.active_loops(8)) == Indices{g, j}));
  CHECK((indices(listing.active_loops(6)) == Indices{g}));
  CHECK(listing.sub_kernel_of(16) == 13);
  CHECK(!listing.sub_kernel_of(12));
  CHECK(listing.holds_barrier(Scope::local, 1));
  CHECK(!listing.holds_barrier(Scope::local, 13));
  CHECK(!listing.holds_barrier(Scope::global, 0));
  CHECK(listing.holds_barrier(Scope::global));
  CHECK((indices(listing.concurrent_loops(0)) == Indices{g, i, j}));
  CHECK((indices(listing.concurrent_loops(13)) == Indices{g}));
}

}  // namespace
}  // namespace gemcut::test::impero_devices
