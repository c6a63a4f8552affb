// Cuts a program into phases, in none of which an array is both read and written. Within a phase
// the graph holds every dependence, so its terminals may be ordered freely.
#include <algorithm>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/schedule/build_loops.hpp>
#include <gemcut/impero/schedule/guard_loads.hpp>
#include <gemcut/impero/schedule/order_terminals.hpp>
#include <gemcut/impero/schedule/schedule.hpp>
#include <gemcut/impero/verify.hpp>

namespace gemcut::impero {
namespace {

using gem::Output;
using Intent = Parameter::Intent;

/// The expressions that an output reads: its values, and its targets' subscripts.
Exprs inputs_of(const Output& output) {
  Exprs inputs;
  for (const auto& [target, value] : output.contributions) {
    inputs.push_back(value);
    inputs.append_range(gem::subscripts_of(target));
  }
  return inputs;
}

/// The same as `is_covered`, for a small vector, by listing the entries that are reached.
bool is_covered_by_listing(const Output& output) {
  constexpr std::int64_t most_listed = 4096;
  const gem::Shape& shape = output.variable.shape();
  if (shape.size() != 1 || shape[0].as_integer().value_or(most_listed + 1) > most_listed) {
    return false;
  }
  std::vector<bool> is_reached(*shape[0].as_integer());
  auto left = double(is_reached.size());
  for (const auto& [target, value] : output.contributions) {
    left -= gem::expected_volume(target.free_indices());
    if (left < 0 || gem::may_be_out_of_bounds(target) ||
        !gem::variables_in({target.operand(1)}).empty()) {
      return false;
    }
    for (const gem::Number& position : gem::evaluate(target.operand(1))) {
      if (is_reached[std::get<std::int64_t>(position)]) return false;
      is_reached[std::get<std::int64_t>(position)] = true;
    }
  }
  return left == 0;
}

/// Whether two contributions give the real and the imaginary part of every entry.
bool is_covered_in_pairs(const Output& output) {
  if (output.contributions.size() != 2) return false;
  const Expr& real = output.contributions.front().target;
  gem::Shape shape = output.variable.shape();
  Exprs operands = real.operands();
  if (shape.empty() || shape.back() != 2 || !operands.back().is_zero()) return false;
  shape.pop_back();
  operands.back() = 1;
  return gem::rebuild(real, operands) == output.contributions.back().target &&
         gem::plainly_injective(real, real.free_indices()) &&
         std::ranges::is_permutation(gem::extents_of(real.free_indices()), shape);
}

/// Whether the contributions reach each entry of the output exactly once.
bool is_covered(const Output& output) {
  for (const auto& [target, value] : output.contributions) {
    if (!gem::includes(target.free_indices(), value.free_indices())) return false;
  }
  if (output.contributions.empty()) return false;
  const Expr& target = output.contributions.front().target;
  if (is_covered_in_pairs(output)) return true;
  if (output.contributions.size() > 1 || !gem::plainly_injective(target, target.free_indices())) {
    return is_covered_by_listing(output);
  }
  const gem::Shape loops = gem::extents_of(target.free_indices());
  const auto count = gem::constant_size(loops);
  return count ? count == gem::constant_size(output.variable.shape())
               : std::ranges::is_permutation(loops, output.variable.shape());
}

Store whole_array_store(const Expr& array, const Expr& value) {
  const Indices axes = gem::indices_for(array.shape());
  return {gem::indexed(array, axes), value.is_scalar() ? value : gem::indexed(value, axes)};
}

class Scheduler {
 public:
  Scheduler(const gem::Program& program, bool accumulate_into_outputs)
      : accumulate_into_outputs_(accumulate_into_outputs), tile_(program.tile) {
    kernel_.name = program.name;
    for (const Expr& variable : gem::parameters_of(program)) {
      kernel_.parameters.push_back(
          {variable, is_run_time_size(variable) ? Intent::size : Intent::in});
    }
    find_readers_of_outputs(program);
    for (const Output& output : program.outputs) add(output);
    finish_phase();
    for (Parameter& parameter : kernel_.parameters) {
      if (const auto found = intents_.find(parameter.variable); found != intents_.end()) {
        parameter.intent = found->second;
      }
    }
  }

  Kernel take() { return std::move(kernel_); }

 private:
  void find_readers_of_outputs(const gem::Program& program) {
    for (const Output& output : program.outputs) reads_an_output_.insert(output.variable);
    for (const Expr& node : gem::post_order(gem::roots_of(program))) {
      if (std::ranges::any_of(node.operands(),
                              [&](auto& e) { return reads_an_output_.contains(e); })) {
        reads_an_output_.insert(node);
      }
    }
  }

  Exprs outputs_read_by(const Output& output) const {
    const auto leads_to_one = [&](const Expr& node) { return reads_an_output_.contains(node); };
    Exprs arrays = gem::post_order(inputs_of(output), leads_to_one);
    std::erase_if(arrays, [&](auto& e) { return e.op() != gem::Op::variable || !leads_to_one(e); });
    return arrays;
  }

  void add(Output output) {
    const Expr variable = output.variable;
    const Exprs reads = outputs_read_by(output);
    if (read_.contains(variable) ||
        std::ranges::any_of(reads, [&](auto& e) { return written_.contains(e); })) {
      finish_phase();
    }
    read_.insert(reads.begin(), reads.end());
    ever_read_.insert(reads.begin(), reads.end());
    written_.insert(variable);
    const bool overwrites = output.mode == Output::Mode::overwrite;
    intents_[variable] =
        overwrites && !ever_read_.contains(variable) ? Intent::out : Intent::in_out;

    if (std::ranges::contains(reads, variable)) read_from_a_copy(output);
    add_tiles_straight_in(output);
    const bool assigns = overwrites && is_covered(output);
    if (!assigns && variable.dtype() == gem::DType::boolean) {
      throw UnsupportedError("nothing can be added to the boolean output " + describe(variable));
    }
    if (overwrites && !assigns) {
      zero_fills_.push_back(whole_array_store(variable, gem::zeros({}, variable.dtype())));
    }
    for (const auto& [target, value] : output.contributions) {
      if (!assigns && value.is_zero()) continue;
      stores_.push_back({target, value, assigns ? Store::Mode::assign : Store::Mode::add});
    }
  }

  /// Gives each tile's part of a sum its own contribution, so that no copy of the output is kept.
  void add_tiles_straight_in(Output& output) const {
    if (!tile_) return;
    std::vector<gem::Contribution> parts;
    for (std::vector pending = output.contributions; !pending.empty();) {
      const auto [target, value] = pending.back();
      pending.pop_back();
      const bool is_tiled =
          value.op() == gem::Op::index_sum && value.bound_indices().front() == tile_;
      if (value.op() == gem::Op::add &&
          std::ranges::contains(value.operands(), gem::Op::index_sum, &Expr::op)) {
        for (const Expr& term : value.operands()) pending.push_back({target, term});
      } else {
        parts.push_back({target, is_tiled ? value.operand(0) : value});
      }
    }
    output.contributions.assign(parts.rbegin(), parts.rend());
  }

  /// Nothing in this phase has written the output yet, so the copy may precede the whole phase.
  void read_from_a_copy(Output& output) {
    const Expr& variable = output.variable;
    const Expr copy = kernel_.new_temporary("old", variable.shape(), variable.dtype());
    kernel_.body.emplace_back(Allocate{copy});
    emit({whole_array_store(copy, variable)});
    for (auto& [target, value] : output.contributions) {
      const Exprs replaced = gem::replace({target, value}, {{variable, copy}});
      target = redirect(replaced[0], variable);
      value = replaced[1];
    }
  }

  void finish_phase() {
    emit(std::exchange(zero_fills_, {}));
    emit(std::exchange(stores_, {}));
    read_.clear();
    written_.clear();
  }

  void emit(std::vector<Store> stores) {
    std::erase_if(stores, [](const Store& store) {
      return gem::expected_volume(store.target.free_indices()) == 0;
    });
    stores = guard_loads(std::move(stores));
    Stager stager{roots_of(stores)};
    const auto terminals = order_terminals(stores, stager, accumulate_into_outputs_, tile_);
    append(kernel_.body, build_loops(terminals, stager, kernel_));
  }

  bool accumulate_into_outputs_;
  std::optional<Index> tile_;
  Kernel kernel_;
  gem::ExprSet reads_an_output_;
  gem::ExprSet ever_read_;
  gem::ExprMap<Intent> intents_;
  // The current phase.
  gem::ExprSet read_, written_;
  std::vector<Store> zero_fills_, stores_;
};

}  // namespace

Kernel schedule(const gem::Program& program, bool accumulate_into_outputs) {
  Kernel kernel = Scheduler{program, accumulate_into_outputs}.take();
  prove_in_bounds(kernel);
  drop_loop_guards(kernel.body);
  return kernel;
}

}  // namespace gemcut::impero
