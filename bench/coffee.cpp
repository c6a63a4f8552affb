// coffee's side of coffee.py. Builds and prints the module once; writes the two times, then the
// text.
#include <chrono>
#include <iostream>

#include <gemcut/coffee.hpp>

namespace {

using namespace gemcut::coffee;

/// 100 statements, counting the function and each loop, branch and comment as one.
Statement kernel(int number) {
  const Expr A = Name{"A"}, w = Name{"w"}, phi = Name{"phi"}, n = Name{"n"};
  const Expr q = Name{"q"}, i = Name{"i"}, j = Name{"j"};
  const auto loop = [&](const char* index, Statements body) {
    const Name counter{index};
    return For{
        {Value{"int", index}, 0}, counter < n, Unary{Prefix::increment, counter}, std::move(body)};
  };
  Statements stages;
  for (int stage = 0; stage < 9; ++stage) {
    const std::string s = "s" + std::to_string(stage), t = "t" + std::to_string(stage);
    const Expr scale = Name{s}, term = Name{t}, entry = A[i * n + j];
    const Statement columns =
        loop("j", {Initializer{Const{Value{"double", t}}, scale * phi[j + stage]},
                   If{i == j,
                      {Assign{entry, term, Infix::add}},
                      {Assign{entry, term * w[q], Infix::subtract}}}});
    stages.emplace_back(Comment{"Stage " + std::to_string(stage)});
    stages.emplace_back(
        loop("q", {Initializer{Value{"double", s}, w[q] * 0.5},
                   Assign{scale, phi[q + number], Infix::multiply},
                   loop("i", {Assign{scale, Call{"fabs", {scale - phi[i]}}}, columns})}));
  }
  const auto input = [](const char* name) { return Pointer{Const{Value{"double", name}}}; };
  return FunctionBody{FunctionDeclaration{Value{"void", "kernel" + std::to_string(number)},
                                          {Pointer{Value{"double", "A"}}, input("w"), input("phi"),
                                           Value{"int", "n"}}},
                      std::move(stages)};
}

}  // namespace

int main() {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const auto start = Clock::now();
  Statements kernels;
  for (int number = 0; number < 1000; ++number) kernels.push_back(kernel(number));
  const Statement module = Module{std::move(kernels)};
  const auto built = Clock::now();
  const std::string text = to_source(module);
  const auto printed = Clock::now();
  std::cout << Seconds{built - start}.count() << ' ' << Seconds{printed - built}.count() << '\n'
            << text;
}
