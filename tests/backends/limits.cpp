// A program past a limit is refused, within a cap on memory and time.
#include <fstream>

#include <gemcut/backends/limits.hpp>

#include "support/catch.hpp"
#include "support/child.hpp"

namespace gemcut::test {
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
}  // namespace gemcut::test
