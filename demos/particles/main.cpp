// coffee alone: generates a particle loop, builds it, runs it forward and back, and checks it.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include <dlfcn.h>

#include "generate.hpp"

using namespace gemcut::coffee;
namespace fs = std::filesystem;

namespace {

constexpr int count = 10000, steps = 2000;
constexpr double dt = 1e-3;

void* build_and_load(const std::string& source) {
  std::string folder = fs::temp_directory_path() / "particles-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  fs::current_path(folder);
  std::ofstream{"particles.c"} << source;
  const int status =
      std::system("${CC:-cc} -std=c11 -O2 -Wall -Werror -shared -fPIC particles.c -o particles.so");
  void* library = status == 0 ? dlopen((folder + "/particles.so").c_str(), RTLD_NOW) : nullptr;
  fs::current_path("/");
  fs::remove_all(folder);
  if (library == nullptr) throw std::runtime_error("the generated code did not build or load");
  return library;
}

double start_of(int i) { return 3.0 * (i + 1) / count; }
double charge_of(int i) { return 1 + i % 2; }

/// x(t) / x(0) for x'' = -charge (1 + t / 10) x from rest, by its power series.
double orbit(double charge, double t) {
  std::vector<double> terms{1, 0, -charge * t * t / 2};
  double sum = terms[0] + terms[2];
  for (int n = 3; n < 40; ++n) {
    terms.push_back(-charge * t * t * (terms[n - 2] + t / 10 * terms[n - 3]) / (n * (n - 1)));
    sum += terms.back();
  }
  return sum;
}

}  // namespace

int main() {
  const Module module = particle_module();
  const std::string source = to_source(module);
  std::cout << source << '\n';
  void* library = build_and_load(source);

  // The host has no type for a particle: it packs them by the layout that coffee computes.
  const Layout layout = Layouts{module}.of(Value{"Particle"});
  Record record{layout};
  std::vector<std::byte> particles;
  for (int i = 0; i < count; ++i) {
    record.set("charge", charge_of(i)).set("x", start_of(i));
    particles.append_range(record.bytes());
  }
  std::vector<double> field;
  for (int x = -reach; x <= reach; ++x) field.push_back(-x);

  const auto run = [&](const char* name, double end_time, double tolerance) {
    using Loop = double(void*, int, const double*, int, double);
    auto* loop = reinterpret_cast<Loop*>(dlsym(library, name));
    const double seconds = loop(particles.data(), count, field.data(), steps, dt);
    double worst = 0;
    for (int i = 0; i < count; ++i) {
      std::copy_n(&particles[i * layout.size], layout.size, record.bytes().begin());
      const double error =
          std::abs(record.get<double>("x") - start_of(i) * orbit(charge_of(i), end_time));
      if (std::isnan(error) || error > worst) worst = error;
    }
    std::cout << name << ": " << 1e9 * seconds / count / steps
              << " ns a particle and step, ending within " << worst << " of the exact orbits\n";
    return worst < tolerance;
  };
  // The field lags by half a step, so the way out is right to first order. The way back undoes it.
  return run("forward", steps * dt, dt) && run("backward", 0, 1e-11) ? EXIT_SUCCESS : EXIT_FAILURE;
}
