// A program past a limit is refused, within a cap on memory and time.
#include <fstream>

#include <gemcut/backends/limits.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/random.hpp"

namespace gemcut::test::backends_limits {
namespace {

using namespace gem;

/// With half a gigabyte more than is mapped already, and twenty seconds of processor time.
bool is_refused_within_caps(const std::function<Expr()>& value, const std::string& reason) {
  const Child child{[&] {
    rlim_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    cap(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + (512 << 20));
    cap(RLIMIT_CPU, 20);
    const Program program{{assign(variable("y"), value())}};
    return message_of<UnsupportedError>([&] { backends::compile(program); }).find(reason) !=
           std::string::npos;
  }};
  return child.succeeded();
}

TEST_CASE("Tables that are too large together are refused", "[backends]") {
  const auto two_tables = [] {
    constexpr std::int64_t count = backends::max_table_bytes / 16 + 1;
    const Index i{count};
    const auto table = [&](double first) {
      std::vector<double> entries(count, 0.5);
      entries[0] = first;
      return literal({count}, entries)(i);
    };
    const Expr x = variable("x", {count})(i);
    return index_sum(i, (table(1) + x) / (table(2) + x));
  };
  CHECK(is_refused_within_caps(two_tables, "take 16.0 MiB, past the limit of 16 MiB"));
}

TEST_CASE("No pass makes tables past the limit out of some that fit", "[backends]") {
  // Multiplied into each of the weights, the table would be there three times.
  const Index q{768}, i{1024};
  std::vector<double> entries(768 * 1024);
  std::ranges::generate(entries, [random = Random{0}]() mutable { return random.between(1, 9); });
  const Expr table = literal({768, 1024}, entries)(q, i);
  Program program;
  for (int k = 0; k < 3; ++k) {
    const Expr weight = literal({768}, std::vector(&entries[k], &entries[k + 768]))(q);
    const Expr x = variable("x" + std::to_string(k), {768})(q);
    program.outputs.push_back(
        assign(variable("y" + std::to_string(k), {1024})(i), index_sum(q, weight * table * x)));
  }
  REQUIRE(!backends::is_within_limits(order_contractions(program)));
  CHECK_NOTHROW(backends::run_passes(program, backends::target_for(backends::Arch::iso)));
}

TEST_CASE("Code that is too long is refused", "[backends]") {
  const auto long_chain = [] {
    const Expr x = variable("x");
    Expr value = x;
    for (int k = 0; k < backends::max_operations / 2; ++k) value = value * x + x;
    return value;
  };
  CHECK(is_refused_within_caps(long_chain, "operations, past the limit of 200000"));
}

}  // namespace
}  // namespace gemcut::test::backends_limits
