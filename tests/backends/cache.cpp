// The disk cache: its keys, and how it stands races, kills, damage and bad folders.
#include <chrono>
#include <fstream>
#include <set>
#include <thread>

#include <linux/capability.h>
#include <sys/syscall.h>

#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/code.hpp>
#include <gemcut/backends/system.hpp>
#include <gemcut/gem/routine.hpp>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::backends_cache {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using namespace gem;
using backends::Cache;
using backends::Options;

/// Compiles y = factor * x, and says whether it gives that.
bool scales_by(double factor) {
  const Expr x = variable("x", {3});
  const Index i{3};
  std::array<double, 3> y{};
  backends::compile(Program{{assign(variable("y", {3})(i), factor * x(i))}})(
      {{"x", std::array{1.0, 2.0, 3.0}}, {"y", y}});
  return y == std::array{factor, 2 * factor, 3 * factor};
}

bool is_refused(double factor) {
  return message_of<EnvironmentError>([&] { scales_by(factor); }) != "nothing was thrown";
}

void add(const Cache& cache, const std::string& key, const std::string& value) {
  cache.add("text", key, [&](const fs::path& file) { backends::append_to_file(file, value); });
}

std::optional<std::string> key_of(const Program& program, const Options& options = {},
                                  const std::optional<impero::Batch>& batch = {}) {
  Encoder key = backends::key_for(program, batch);
  backends::encode(key, target_for(options.arch), options);
  return key.finish();
}

TEST_CASE("A program keeps its key and its code through encoding", "[backends]") {
  std::set<std::string> keys;
  const auto all = seeds(30);
  for (const std::uint64_t seed : all) {
    CAPTURE(seed);
    const Program program = RandomGraph{seed}.program(3);
    const std::string key = key_of(program).value();
    keys.insert(key);
    CHECK((key_of(RandomGraph{seed}.program(3)) == key));

    Encoder encoder;
    encoder(program);
    const std::string bytes = encoder.finish().value();
    const auto copy = Decoder{bytes}.next<Program>();
    CHECK((key_of(copy) == key));
    CHECK(to_string(copy) == to_string(program));
  }
  CHECK(keys.size() == all.size());
}

TEST_CASE("Programs and options that differ at all have different keys", "[backends]") {
  const Index i{2}, j{2};
  const Expr A = variable("A", {2, 2}), y = variable("y", {2, 2}), n = size("n");
  const auto of = [&](const Expr& value) { return Program{{assign(y(i, j), value)}}; };
  const auto table = [](double last) { return literal({2}, std::vector{1.0, last}); };
  const auto routine = [&](const std::string& source) {
    return of(call(Routine{"f", source, {}, {variable("r", {2})}, {false}}, {A}).front()(i));
  };
  const Program plain = of(A(i, j));
  std::vector<std::optional<std::string>> keys;
  for (const Program& program :
       {plain,
        of(A(j, i)),
        of(A(i, i)),
        of(variable("B", {2, 2})(i, j)),
        of(variable("A", {2, 2}, DType::float32)(i, j)),
        of(variable("A", {2, 3})(i, j)),
        of(call(Function::sin, {A(i, j)})),
        of(call(Function::cos, {A(i, j)})),
        of(table(2)(i)),
        of(table(std::nextafter(2, 3))(i)),
        of(table(0.0)(i)),
        of(table(-0.0)(i)),
        of(A(index_array("m", {2}, 2)(i), j)),
        of(A(index_array("m", {2}, 1)(i), j)),
        routine("one"),
        routine("two"),
        Program{{assign(y(j, i), A(j, i))}},  // Only the indices' order of creation differs.
        Program{{add_to(y(i, j), A(i, j))}},
        Program{plain.outputs, "other"},
        Program{plain.outputs, plain.name, {A}},
        Program{plain.outputs, plain.name, {}, i}}) {
    keys.push_back(key_of(program));
  }
  for (const Options& options :
       std::vector<Options>{{.device = backends::Device::openacc},
                            {.arch = backends::Arch::iso},
                            {.accumulate_into_outputs = true},
                            {.threads = {.count = 2}},
                            {.threads = {.least_work = 1}},
                            {.placement = {.overflow = backends::Placement::Memory::heap}},
                            {.placement = {.stack_bytes = 0}},
                            {.placement = {.reuse = false}},
                            {.linearisation = {.macros = true}},
                            {.linearisation = {.narrow = false}}}) {
    keys.push_back(key_of(plain, options));
  }
  for (const impero::Batch& batch : std::vector<impero::Batch>{{n}, {n, {"A"}}, {n, {}, true}}) {
    keys.push_back(key_of(plain, {}, batch));
  }
  const backends::ItemLoop loop{"loop", {plain}, {y, A}, {n}};
  std::vector loops(5, loop);
  loops[1].lanes = 4;
  loops[2].padded = true;
  loops[3].interleaved = {"A"};
  loops[4].parameters = {A, y};
  for (const auto& variant : loops) keys.push_back(backends::key_for(variant).finish());
  CHECK(!std::ranges::contains(keys, std::optional<std::string>{}));
  CHECK(std::set(keys.begin(), keys.end()).size() == keys.size());

  CHECK(!key_of(plain, {.observer = [](auto, auto&) {}}));
  CHECK(!key_of(plain, {.linearisation = backends::Linearisation::on()}));
}

TEST_CASE("A hit runs no pass, and gives the code of its miss", "[backends]") {
  const ScopedCache cache{"no pass"};
  const auto program = [] { return RandomGraph{1}.program(3); };
  const backends::Executable first{program()};
  const backends::Code code = backends::cached_code(
      backends::key_for(program(), std::nullopt), target_for(backends::Arch::native), {},
      []() -> backends::Code { throw std::logic_error{"the passes ran"}; });
  CHECK(code.source == first.source());
  const auto before = cache.entries();
  CHECK(compiled_error(program()).empty());
  CHECK(cache.entries() == before);
}

TEST_CASE("What is remembered is for one build of gemcut", "[backends]") {
  const ScopedCache scope{"identity"};
  CHECK(backends::remembered("text", "key", [] { return "first"; }) == "first");
  CHECK(backends::remembered("text", "key", [] { return "second"; }) == "first");
  CHECK(backends::build_identity().size() == 64);
  CHECK(Cache{}.find("text", "key" + std::string{backends::build_identity()}) == "first");
}

TEST_CASE("An entry under another key's name is a miss", "[backends]") {
  const Cache cache{empty_folder("collision")};
  add(cache, "one", "value");
  fs::copy(cache.path("text", "one"), cache.path("text", "two"));
  CHECK(cache.find("text", "one") == "value");
  CHECK(!cache.find("text", "two"));
}

TEST_CASE("Sixteen processes race for the same entries", "[backends]") {
  const ScopedCache cache{"race"};
  std::vector<Child> children;
  children.reserve(16);
  for (int k = 0; k < 16; ++k) children.emplace_back([k] { return scales_by(2 + k % 2); });
  for (const Child& child : children) CHECK(child.succeeded());
  const auto before = cache.entries();
  CHECK(before.size() == 4);  // Code and a library for each program, and no draft.
  CHECK((scales_by(2) && scales_by(3)));
  CHECK(cache.entries() == before);
}

TEST_CASE("A process may be killed at any moment", "[backends]") {
  const ScopedCache cache{"kill"};
  const auto start = std::chrono::steady_clock::now();
  REQUIRE(Child{[] { return scales_by(2); }}.succeeded());
  const auto whole = std::chrono::steady_clock::now() - start;
  constexpr int moments = 12;
  int killed = 0;
  for (int k = 0; k < moments; ++k) {
    const Child child{[k] { return scales_by(3 + k); }};
    std::this_thread::sleep_for(whole * k * k / (moments * moments));
    child.kill();
    killed += child.succeeded() ? 0 : 1;
    CHECK(scales_by(3 + k));
  }
  CHECK(killed > 0);

  // And at the worst one, with half of an entry written.
  const Child halfway{[] {
    Cache{}.add("text", "key", [](const fs::path& file) {
      backends::append_to_file(file, "val");
      raise(SIGKILL);
    });
    return true;
  }};
  CHECK(!halfway.succeeded());
  CHECK(!fs::exists(Cache{}.path("text", "key")));
}

TEST_CASE("A truncated or damaged entry is made again", "[backends]") {
  const ScopedCache cache{"damage"};
  REQUIRE(scales_by(2));
  for (const auto& [path, inode] : cache.entries()) {
    const std::string whole = backends::read_file(path);
    std::string flipped = whole;
    flipped[100] ^= 1;
    for (const std::string& damaged : {std::string{}, whole.substr(0, whole.size() / 2),
                                       whole.substr(0, whole.size() - 1), flipped}) {
      std::ofstream{path, std::ios::binary} << damaged;
      CHECK(scales_by(2));
      CHECK(file_size(path) == whole.size());
      CHECK((backends::read_file(path) != damaged));
    }
  }
}

TEST_CASE("A full disk is reported, and leaves nothing half written", "[backends]") {
  const ScopedCache cache{"full"};
  REQUIRE(scales_by(2));
  const auto before = cache.entries();
  for (const rlim_t room : {0, 200}) {
    const Child child{[&] {
      signal(SIGXFSZ, SIG_IGN);
      cap(RLIMIT_FSIZE, room);
      return scales_by(2) && is_refused(3);
    }};
    CHECK(child.succeeded());
    CHECK(cache.entries() == before);
  }
  CHECK(scales_by(3));
}

TEST_CASE("A read-only cache gives its hits, and refuses a miss", "[backends]") {
  const ScopedCache cache{"read-only"};
  REQUIRE(scales_by(2));
  permissions(Cache{}.folder(), fs::perms::owner_read | fs::perms::owner_exec);
  const Child child{[] {
    __user_cap_header_struct self{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> none{};
    syscall(SYS_capset, &self, none.data());  // Root too must then obey the folder's mode.
    return scales_by(2) &&
           message_of<EnvironmentError>([] { scales_by(3); }).starts_with("cannot write to the");
  }};
  CHECK(child.succeeded());
  permissions(Cache{}.folder(), fs::perms::owner_all);
}

TEST_CASE("The cache is its user's alone", "[backends]") {
  const ScopedCache scope{"private"};
  const Cache cache;
  add(cache, "key", "value");
  CHECK(status(cache.folder()).permissions() == fs::perms::owner_all);

  permissions(cache.folder(), fs::perms::all);
  CHECK(!cache.find("text", "key"));
  CHECK_REFUSED(EnvironmentError, "not a folder that only you can enter", scales_by(2));
  permissions(cache.folder(), fs::perms::owner_all);
  CHECK(cache.find("text", "key"));
  if (chown(cache.folder().c_str(), geteuid() + 1, getegid()) == 0) {  // Only root can.
    CHECK(!cache.find("text", "key"));
  }
}

TEST_CASE("The cache keeps within its size, by dropping what was used least recently",
          "[backends]") {
  const ScopedCache scope{"bounded"};
  const ScopedVariable limit{"GEMCUT_CACHE_MB", "1"};
  const Cache cache;
  const fs::path neighbour = cache.folder().parent_path() / "not ours.so";
  std::ofstream{neighbour} << "kept";
  const fs::path abandoned = cache.folder() / "draft-of-a-killed-process";
  add(cache, "favourite", "value");
  create_directory(abandoned);
  const auto long_ago = fs::file_time_type::clock::now() - 48h;
  for (const fs::path& path : {neighbour, abandoned}) last_write_time(path, long_ago);

  for (int k = 0; k < 100; ++k) {
    add(cache, std::to_string(k), std::string(50'000, 'x'));
    last_write_time(cache.path("text", std::to_string(k)), long_ago + k * 1s);
    last_write_time(cache.path("text", "favourite"), long_ago);
    REQUIRE(cache.find("text", "favourite"));
    std::uintmax_t bytes = 0;
    for (const auto& entry : fs::directory_iterator{cache.folder()}) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    REQUIRE(bytes <= 1 << 20);
  }
  CHECK(!cache.find("text", "0"));
  CHECK(cache.find("text", "90"));
  CHECK(exists(neighbour));
  CHECK(!exists(abandoned));

  const ScopedVariable nonsense{"GEMCUT_CACHE_MB", "lots"};
  CHECK_REFUSED(EnvironmentError, "whole number of megabytes, not 'lots'", scales_by(2));
}

}  // namespace
}  // namespace gemcut::test::backends_cache
