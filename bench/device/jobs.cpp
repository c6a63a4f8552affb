// What is timed on a device.
#include "jobs.hpp"

#include <cmath>
#include <random>

#include <fmt/core.h>

#include <gemcut/backends/arrays.hpp>
#include <gemcut/backends/device_array.hpp>

#include "bench/contractions/cases.hpp"
#include "demos/solvers/box.hpp"

namespace bench {
namespace {

namespace arrays = gemcut::arrays;
namespace backends = gemcut::backends;
namespace forms = gemcut::forms;
using Buffers = std::span<const backends::Buffer>;

/// How many of a batch's items differ.
constexpr std::int64_t tile = 100;

std::vector<double> random_numbers(std::int64_t count) {
  std::minstd_rand random(count);
  std::vector<double> numbers(count);
  for (double& number : numbers) number = double(random()) * 0x1p-31 - 0.5;
  return numbers;
}

forms::Options for_forms(const backends::Options& options) {
  return {.device = options.device,
          .threads = options.threads,
          .accelerator = options.accelerator,
          .mapping = options.mapping};
}

/// `y` has a row for each item. So have the placeholders in `widths`, but for the one named s.
Work array_work(const arrays::Array& y, const std::map<std::string, int>& widths, double flops,
                std::int64_t items) {
  const std::int64_t copies = std::max<std::int64_t>(items / tile, 1);
  const std::int64_t count = copies * tile;
  const std::int64_t result_size = count * volume(y(0).shape());
  Work work{
      double(count), 8.0 * double(result_size), flops * double(count), {}, result_size, copies, {}};
  for (const auto& [name, width] : widths) {
    const bool is_shared = name == "s";
    work.inputs.push_back(
        {random_numbers(is_shared ? width : tile * width), is_shared ? width : count * width});
    work.bytes += 8.0 * double(work.inputs.back().size);
  }
  work.compile = [y, widths](const backends::Options& options) -> Run {
    return [widths, kernel = arrays::compile({{"y", y}}, options)](Buffers buffers) {
      std::vector<arrays::Argument> arguments;
      for (const auto& entry : widths) {
        arguments.emplace_back(entry.first, buffers[arguments.size()]);
      }
      arguments.emplace_back("y", buffers.back());
      kernel(arguments);
    };
  };
  return work;
}

Work contraction(const Case& c, std::int64_t elements) {
  std::vector<double> shared = random_numbers(volume(c.shared));
  std::map<std::string, int> widths{
      {"a", volume(c.a)}, {"b", volume(c.b)}, {"s", volume(c.shared)}};
  std::erase_if(widths, [&](const auto& w) { return c.operands.find(w.first) == c.operands.npos; });
  const arrays::Array y = result_of(c, shared);
  const auto zeros = double(std::ranges::count(shared, 0));
  return array_work(y, widths, c.flops * (1 - zeros / std::max<double>(shared.size(), 1)),
                    elements);
}

Work element_matrices(forms::Cell cell, int degree, int copies_of_space, std::int64_t elements) {
  const demo::Box cube{cell, {1, 1, 1}, [](demo::Point x) { return x; }};
  const int nodes = cube.mesh.node_count();
  std::vector<double> x = random_numbers(tile * nodes * 3);
  for (std::size_t k = 0; k < x.size(); ++k) {
    x[k] = x[k] / 5 + cube.coordinates[std::size_t(cube.vertices[k / 3 % nodes]) * 3 + k % 3];
  }
  const forms::Element scalar = forms::lagrange(degree);
  const forms::Space space{cube.mesh, copies_of_space > 1 ? blocked(scalar, {3}) : scalar};
  const auto [u, v] = arguments(space);
  const forms::Form a = (copies_of_space > 1 ? 2 * inner(sym(grad(u)), grad(v)) + div(u) * div(v)
                                             : inner(grad(u), grad(v))) *
                        forms::dx;
  const std::int64_t copies = std::max<std::int64_t>(elements / tile, 1);
  const std::int64_t count = copies * tile;
  const std::int64_t entries = std::int64_t{space.dof_count()} * space.dof_count();
  const auto compile = [a, entries](const backends::Options& options) -> Run {
    return [entries, kernel = compile_batch(a, for_forms(options))](Buffers buffers) {
      kernel(buffers[1].size() / entries, buffers[1], buffers[0]);
    };
  };
  return {double(count),
          8.0 * double(count * (entries + std::int64_t{3} * nodes)),
          0,
          {{x, count * nodes * 3}},
          count * entries,
          copies,
          compile};
}

/// A column of layers of hexahedra, each of which is the one below it moved up.
class Column {
 public:
  static constexpr int side = 32;

  explicit Column(int layers) : layers_(layers) {
    // The numbers are short binary fractions, so that each layer's follow exactly from the last.
    for (int k = 0; k < node_count(1); ++k) {
      const int i = k % (side + 1), j = k / (side + 1) % (side + 1);
      const int level = k / (side + 1) / (side + 1);
      coordinates.insert(coordinates.end(), {i + (j * j % 5) / 16.0, j + (i * j % 3) / 8.0,
                                             level + (i * i + j) % 4 / 16.0});
    }
  }

  int node_count(int degree) const {
    return (side * degree + 1) * (side * degree + 1) * (layers_ * degree + 1);
  }

  demo::Indices cell_nodes(int degree) const {
    const int n = degree + 1, row = side * degree + 1;
    const std::vector<int> order = demo::lattice_order(degree);
    demo::Indices nodes(order.size() * side * side * layers_);
    for (int cell = 0; cell < side * side * layers_; ++cell) {
      const int first =
          degree * (cell % side + row * (cell / side % side + row * (cell / side / side)));
      for (int k = 0; k < n * n * n; ++k) {
        nodes[cell * order.size() + order[k]] =
            first + k / n / n + row * (k / n % n + row * (k % n));
      }
    }
    return nodes;
  }

  std::vector<double> coordinates;

 private:
  int layers_;
};

Work bake_off(int problem, int degree, std::int64_t dofs) {
  const double per_layer = std::pow(Column::side * degree + 1, 2) * degree;
  const auto column =
      std::make_shared<Column>(std::max(int(std::lround(double(dofs) / per_layer)), 1));
  const forms::Mesh mesh{forms::Cell::hexahedron};
  const forms::Space space{mesh, forms::lagrange(degree)};
  const gemcut::assembly::Domain domain{mesh, column->coordinates, column->cell_nodes(1)};
  const std::int64_t count = column->node_count(degree);
  const gemcut::assembly::Dofs numbering{domain, space, column->cell_nodes(degree), count};
  const auto [u, v] = arguments(space);
  const int points = degree + (problem == 5 ? 1 : 2);
  const forms::Form a =
      (problem == 1 ? u * v : inner(grad(u), grad(v))) *
      (problem == 5 ? forms::dx({.degree = 2 * points - 3, .scheme = forms::Scheme::gll})
                    : forms::dx({.degree = 2 * points - 1}));
  const double per_cell = 4.0 * space.dof_count() + (problem == 1 ? 8 : 48) * std::pow(points, 3);
  const auto compile = [=](const backends::Options& options) -> Run {
    gemcut::assembly::Operator A{a, domain, numbering, {}, for_forms(options)};
    if (options.accelerator) {
      A.set_coordinates(backends::DeviceArray{*options.accelerator, column->coordinates});
    }
    return [column, A](Buffers buffers) { A.apply(buffers[0], buffers[1]); };
  };
  return {double(count),
          16.0 * double(count) + per_cell * double(domain.cell_count()),
          0,
          {{random_numbers(4093), count}},
          count,
          1,
          compile};
}

}  // namespace

std::vector<Job> probes(std::int64_t size) {
  const arrays::Array a = arrays::placeholder("a", {arrays::size("n")});
  // The chains are short, so that a CPU sees several at once.
  constexpr int chains = 48, steps = 12;
  const auto multiply_and_add = [=] {
    arrays::Array sum = a;
    for (int chain = 1; chain <= chains; ++chain) {
      arrays::Array x = a;
      for (int step = 0; step < steps; ++step) x = x * a + double(chain) / chains;
      sum = sum + x;
    }
    return array_work(sum, {{"a", 1}}, chains * (2 * steps + 1), size / 8);
  };
  return {{"Copy", [=] { return array_work(a, {{"a", 1}}, 0, size); }},
          {"Multiply and add", multiply_and_add}};
}

std::vector<Job> operators(std::int64_t dofs) {
  std::vector<Job> jobs;
  for (const int problem : {1, 3, 5}) {
    for (int degree = 1; degree <= 6; ++degree) {
      jobs.push_back({fmt::format("BP{}, degree {}", problem, degree),
                      [=] { return bake_off(problem, degree, dofs); }});
    }
  }
  return jobs;
}

std::vector<Job> batches(std::int64_t elements) {
  using forms::Cell;
  std::vector<Job> jobs{
      {"P2 Poisson matrices", [=] { return element_matrices(Cell::tetrahedron, 2, 1, elements); }},
      {"P1 elasticity matrices",
       [=] { return element_matrices(Cell::tetrahedron, 1, 3, elements); }},
      {"Q2 Poisson matrices", [=] { return element_matrices(Cell::hexahedron, 2, 1, elements); }}};
  for (const Case& c : contractions()) {
    jobs.push_back({c.name, [c, elements] { return contraction(c, elements); }});
  }
  return jobs;
}

}  // namespace bench
