// Seeded random expressions and programs. No expression here makes two random choices whose order
// C++ leaves open, so a seed means one graph.
#include "support/random_graph.hpp"

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>

namespace gemcut::test {

using namespace gem;
using enum DType;

namespace {

constexpr int largest_size = 11;

double volume(const Indices& indices) {
  double count = 1;
  for (const Index& i : indices) count *= double(i.extent().as_integer().value_or(largest_size));
  return count;
}

Expr squared_modulus(const Expr& x) { return real(x * conj(x)); }

/// At most 1/2 in modulus.
Expr squashed(const Expr& x) { return x / (1 + squared_modulus(x)); }

}  // namespace

RandomGraph::RandomGraph(std::uint64_t seed, bool is_static)
    : random(seed), is_static_(is_static), is_single_(random.one_in(3)) {}

DType RandomGraph::any_dtype() {
  if (random.one_in(10)) return random.pick({int32, int64});
  const bool single = is_single_ && !random.one_in(5);
  if (random.one_in(6)) return single ? complex64 : complex128;
  return single ? float32 : float64;
}

Indices RandomGraph::indices(int count, const Indices& scope) {
  constexpr double most_points = 1500;  // For the interpreter's sake.
  Indices chosen;
  while (std::ssize(chosen) < count) {
    const Indices taken = concatenate(scope, chosen);
    const double room = std::max(1.0, most_points / volume(taken));
    Indices unused = without(indices_, taken);
    std::erase_if(unused, [&](const Index& index) { return volume({index}) > room; });
    if (!unused.empty() && !random.one_in(3)) {
      chosen.push_back(random.pick(unused));
      continue;
    }
    Expr extent = random.between(1, std::int64_t(std::min(room, random.pick({4.0, 20.0}))));
    if (!is_static_ && room >= largest_size && random.one_in(5)) {
      extent = random.pick({size("n"), size("m"), size("n") - 1});
    }
    chosen.push_back(indices_.emplace_back(extent, random.pick({"i", "j", "k"})));
  }
  return chosen;
}

Indices RandomGraph::some_of(const Indices& scope) {
  Indices some;
  for (const Index& index : scope) {
    if (!random.one_in(3)) some.insert(some.begin() + random.between(0, std::ssize(some)), index);
  }
  if (some.size() > 3) some.erase(some.begin() + 3, some.end());
  return some;
}

Expr RandomGraph::array(DType dtype, const Shape& shape, std::optional<Expr> bound) {
  for (const Expr& old : arrays_) {
    const bool fits = old.dtype() == dtype && old.shape() == shape && old.symbol().bound == bound;
    if (fits && !random.one_in(3)) return old;
  }
  const std::string name = "a" + std::to_string(arrays_.size());
  return arrays_.emplace_back(bound ? index_array(name, shape, *bound, dtype)
                                    : variable(name, shape, dtype));
}

Expr RandomGraph::table(DType dtype, const Shape& shape) {
  std::vector<Number> values(*constant_size(shape));
  for (Number& value : values) value = random.number(dtype);
  return literal(shape, values, dtype);
}

RandomGraph::Axis RandomGraph::axis(const Index& index) {
  const Expr i = index;
  const Expr& n = index.extent();
  switch (random.between(0, 19)) {
    case 0:
      return {i + 2, n + 3};
    case 1:
      return {2 * i + random.between(0, 1), 2 * n};
    case 2:
      return {n - 1 - i, n};
    case 3:
      return {floor_divide(i, random.between(2, 3)), n};
    case 4: {
      if (is_static_) break;
      const Expr bound = random.one_in(3) ? size("m") + 1 : Expr{random.between(1, 6)};
      return {array(random.pick({int32, int64}), {n}, bound)(i), bound};
    }
    case 5:
      if (n.number()) return {table(int32, {n})(i) + 3, 7};
  }
  return {i, n};
}

RandomGraph::Axes RandomGraph::axes(const Indices& indices) {
  Axes all;
  for (const Index& index : indices) {
    const Axis next = axis(index);
    if (!all.empty() && next.extent.number() && random.one_in(6)) {
      // Two indices on one axis, as digits or as in a convolution.
      const auto [at, extent] = all.back();
      all.back() = random.one_in(3) ? Axis{at + next.at, extent + next.extent}
                                    : Axis{at * next.extent + next.at, extent * next.extent};
    } else {
      all.push_back(next);
    }
  }
  const auto position = all.begin() + random.between(0, std::ssize(all));
  if (random.one_in(10)) {
    all.insert(position, {random.between(0, 1), 2});
  } else if (!is_static_ && random.one_in(10)) {
    all.insert(position, {index_array("facet", {2}, 3)(random.between(0, 1)), 3});
  }
  return all;
}

Expr RandomGraph::load(DType dtype, const Indices& indices, bool from_table) {
  Exprs subscripts;
  Shape shape;
  for (const auto& [at, extent] : axes(indices)) {
    subscripts.push_back(at);
    shape.push_back(extent);
  }
  return (from_table && constant_size(shape) ? table(dtype, shape) : array(dtype, shape))
      .at(subscripts);
}

Expr RandomGraph::guarded_load(DType dtype, const Indices& scope, int depth) {
  const Index index = random.pick(scope);
  const Expr& n = index.extent();
  const Expr x = n.number() && random.one_in(4) ? table(dtype, {n}) : array(dtype, {n});
  const Expr factor = scalar(dtype, scope, depth - 1);
  const Expr otherwise = scalar(dtype, scope, depth - 2);
  const Expr i = index;
  switch (random.between(0, 2)) {
    case 0:
      return conditional(i + 1 < n, factor * x(i + 1), otherwise);
    case 1:
      return conditional(equal(i, 0), otherwise, factor + x(i - 1));
    default:
      const Expr at = load(int64, {index});
      return conditional(logical_and(0 <= at, at < n), factor * x(at), otherwise);
  }
}

Expr RandomGraph::leaf(DType dtype, const Indices& scope) {
  const Indices some = some_of(scope);
  switch (random.between(0, 11)) {
    case 0:
      return literal(random.number(dtype), dtype);
    case 1:
      if (some.size() < 2) break;
      return delta(some[0], some[1], dtype);
    case 2:
      if (some.empty()) break;
      if (is_integer(dtype)) return cast(floor_divide(some[0], 5), dtype);
      return cast(some[0], dtype) / 16;
    case 3:
      return cast(load(is_floating(dtype) ? random.pick({float32, int32, boolean}) : boolean, some),
                  dtype);
    case 4:
    case 5:
    case 6:
      return load(dtype, some, true);
    case 7:
    case 8:
      if (readable_.empty()) break;
      // An entry of an output, at the indices in scope that have the right extents.
      Expr entry = random.pick(readable_);
      Substitution renaming;
      for (const Index& index : entry.free_indices()) {
        const auto like = std::ranges::find(scope, index.extent(), &Index::extent);
        if (like != scope.end()) renaming.emplace_back(index, *like);
        if (like == scope.end() && index.extent().number()) renaming.emplace_back(index, 0);
      }
      if (renaming.size() < entry.free_indices().size()) break;
      entry = substitute(entry, renaming);
      if (is_floating(dtype)) return cast(squashed(is_real(dtype) ? real(entry) : entry), dtype);
      if (is_integer(entry.dtype())) return cast(floor_divide(entry, 64), dtype);
  }
  return load(dtype, some);
}

Expr RandomGraph::condition(const Indices& scope, int depth) {
  const int choice = random.between(0, depth >= 0 ? 9 : 5);
  if (choice == 0) return load(boolean, some_of(scope), !is_static_ && random.one_in(3));
  if (choice == 6) {
    const Expr a = logical_not(condition(scope, depth - 1));
    return logical_and(a, condition(scope, depth - 1));
  }
  if (choice == 7 && !is_single_) return scalar(float64, scope, depth) < 0.318309886;
  if (choice > 6) {
    const Expr a = condition(scope, depth - 1);
    return (choice == 8 ? logical_and : logical_or)(a, condition(scope, depth - 1));
  }
  const DType dtype = any_dtype();
  const auto exact = [&] {
    return is_integer(dtype) ? scalar(dtype, scope, depth - 1) : load(dtype, some_of(scope));
  };
  const Expr a = choice == 1 && !scope.empty() ? Expr{random.pick(scope)} - 2 : exact();
  const Expr b = exact();
  if (choice == 2) return equal(a, b);
  return choice == 3 ? real(a) <= real(b) : real(a) < real(b);
}

Expr RandomGraph::function(DType dtype, const Indices& scope, int depth) {
  using enum Function;
  // Each as often as the others, though complex numbers have only those up to `pow`.
  const auto f = Function(random.between(0, int(copysign)));
  if (f > Function::pow && is_complex(dtype)) return function(part_type(dtype), scope, depth);
  const Expr x = squashed(scalar(dtype, scope, depth - 1));
  switch (f) {
    case sqrt:
    case log:
      return call(f, {1 + x});
    case Function::pow:
      if (random.one_in(2)) return gem::pow(1 + x, random.between(-3, 3));
      return gem::pow(1 + x, squashed(scalar(dtype, scope, depth - 1)));
    case atan2:
    case hypot:
    case copysign:
      return call(f, {x + 0.75, load(dtype, some_of(scope)) + 0.03125});
    default:
      return cast(call(f, {x}), dtype);
  }
}

Expr RandomGraph::tensor_entry(DType dtype, const Indices& scope, int depth) {
  const Index index = random.pick(scope);
  const auto [at, extent] = axis(index);
  if (extent.as_integer().value_or(99) <= 6 && random.one_in(2)) {
    Exprs items(*extent.as_integer());
    for (Expr& item : items) item = scalar(dtype, some_of(scope), depth - 2);
    return list_tensor(items)(at);
  }
  // The tensor's own axis may be the very index that subscripts it.
  const Index own = extent == index.extent() && random.one_in(2) ? index : Index{extent, "c"};
  const Indices others = some_of(without(scope, {index}));
  const Expr entry = scalar(dtype, concatenate(others, {own}), depth - 1);
  if (others.empty() || random.one_in(2)) return component_tensor({own}, entry)(at);
  const Expr matrix = component_tensor({own, others[0]}, entry);
  return (matrix + matrix * matrix)(at, others[0]);
}

Expr RandomGraph::polynomial(DType dtype, const Indices& summed, int depth) {
  const int choice = random.between(0, depth > 0 ? 6 : 2);
  if (choice == 0) return scalar(dtype, {}, 1);
  if (choice == 1) return load(dtype, some_of(summed), true);
  if (choice == 2) {
    const Index k{random.between(1, 4), "k"};
    const Expr weights = load(dtype, {k});
    return index_sum(k, load(dtype, concatenate(summed, {k}), true) * weights);
  }
  const Expr a = polynomial(dtype, summed, depth - 1);
  if (choice == 3) return a / (2 + squashed(scalar(dtype, {}, 0)));
  const Expr b = polynomial(dtype, summed, depth - 1);
  return choice == 4 ? a - b : a * b;
}

Expr RandomGraph::contraction(DType dtype, const Indices& scope, int depth) {
  const Indices summed = indices(random.pick({1, 1, 1, 2, 2, 3}), scope);
  const Indices all = concatenate(scope, summed);
  const bool of_tables = is_floating(dtype) && random.one_in(2);
  Exprs terms(random.between(1, 3));
  for (Expr& term : terms) {
    term = of_tables ? polynomial(dtype, summed, 1) : scalar(dtype, some_of(all), depth - 1);
    for (const Index& index : scope) {
      if (random.one_in(6)) continue;
      const Indices axes = concatenate(some_of(summed), {index});
      term = term * load(dtype, axes, of_tables || random.one_in(3));
    }
  }
  return index_sum(summed, sum_of(terms));
}

Expr RandomGraph::operation(DType dtype, const Indices& scope, int depth) {
  const auto operand = [&](DType type) { return scalar(type, scope, depth - 1); };
  const int choice = random.between(-1, 13);
  if (choice <= 0 && is_floating(dtype)) return function(dtype, scope, depth);
  if (choice == 1 && is_floating(dtype)) return function(dtype, some_of(scope), depth);
  if (choice == 2 && !scope.empty()) return tensor_entry(dtype, scope, depth);
  if (choice == 3 && !scope.empty() && !is_static_) return guarded_load(dtype, scope, depth);
  if (choice == 4) {
    // It may shadow an index that is bound further out.
    const Indices outer = some_of(scope);
    const Indices summed = indices(random.between(1, 2), outer);
    const Expr sum = index_sum(summed, scalar(dtype, concatenate(outer, summed), depth - 1));
    return is_integer(dtype) ? floor_divide(sum, 64) : sum / volume(summed);
  }
  if (choice == 5) {
    const DType complex = is_single_ ? complex64 : complex128;
    const Expr other = operand(is_floating(dtype) ? random.pick({any_dtype(), complex})
                                                  : random.pick({int32, int64}));
    if (is_complex(dtype)) return conj(cast(other, dtype));
    return cast(is_complex(other.dtype()) && random.one_in(2) ? imag(other) : real(other), dtype);
  }
  const Expr a = operand(dtype);
  const Expr b = operand(dtype);
  if (choice == 6) return conditional(condition(scope, depth - 1), a, b);
  if (choice == 7) return is_integer(dtype) ? floor_divide(a, b) : a / (1 + squashed(b));
  if (choice == 8) return a - b;
  return choice <= 10 ? a + b : a * b;
}

Expr RandomGraph::scalar(DType dtype, const Indices& scope, int depth) {
  if (!shared_.empty() && depth > 0 && random.one_in(2)) {
    const Expr old = random.pick(shared_);
    if (old.dtype() == dtype && includes(scope, old.free_indices())) return old;
  }
  if (depth <= 0 || random.one_in(8)) return leaf(dtype, scope);
  return shared_.emplace_back(cast(operation(dtype, scope, depth), dtype));
}

Expr RandomGraph::value(DType dtype, const Indices& scope) {
  if (random.one_in(2)) return scalar(dtype, scope, random.between(2, 5));
  const Expr sum = contraction(dtype, scope, 2);
  return random.one_in(4) ? sum * scalar(dtype, scope, 1) : sum;
}

Program RandomGraph::program(int outputs) {
  Program result;
  std::vector<Exprs> targets;
  for (int k = 0; k < outputs; ++k) {
    Axes all = axes(indices(random.pick({0, 1, 1, 1, 2, 2, 2, 2, 3})));
    // Several contributions take turns along one axis, or else land on the same entries.
    const int count = random.pick({1, 1, 1, 2, 3});
    const int stride = all.empty() || random.one_in(3) ? 1 : count;
    const int split = all.empty() ? 0 : random.between(0, std::ssize(all) - 1);
    Shape shape;
    for (const Axis& axis : all) {
      shape.push_back(axis.extent * (std::ssize(shape) == split ? stride : 1));
    }
    const Expr y = variable("y" + std::to_string(k), shape, any_dtype());
    result.outputs.emplace_back(y, random.pick({Output::Mode::overwrite, Output::Mode::add}));
    targets.emplace_back();
    for (int part = 0; part < count; ++part) {
      Exprs subscripts;
      for (const Axis& axis : all) subscripts.push_back(axis.at);
      if (stride > 1) subscripts[split] = stride * subscripts[split] + part;
      targets.back().push_back(y.at(subscripts));
    }
    if (random.one_in(2)) readable_.push_back(targets.back().front());
  }
  for (int k = 0; k < outputs; ++k) {
    for (const Expr& target : targets[k]) {
      result.outputs[k].contribute(target, value(target.dtype(), target.free_indices()));
    }
  }
  return result;
}

Values random_values(const Exprs& parameters, Random& random, Values given) {
  for (const Expr& parameter : parameters) {
    if (!is_run_time_size(parameter)) continue;
    const std::int64_t extent = random.one_in(5) ? 0 : random.between(1, largest_size);
    given.try_emplace(parameter.symbol().name, 1, extent);
  }
  for (const Expr& parameter : parameters) {
    const Symbol& symbol = parameter.symbol();
    std::int64_t count = 1;
    for (const Expr& extent : parameter.shape()) count *= evaluate_extent(extent, given);
    const auto [entries, is_new] = given.try_emplace(symbol.name, count);
    if (!is_new) continue;
    for (Number& entry : entries->second) {
      entry = symbol.bound
                  ? std::int64_t{random.between(0, evaluate_extent(*symbol.bound, given) - 1)}
                  : random.number(parameter.dtype());
    }
  }
  return given;
}

}  // namespace gemcut::test
