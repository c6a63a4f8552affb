// Gives each parameter and buffer one axis, as a pointer has.

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/memory/linearise.hpp>

namespace gemcut::impero {
namespace {

using Intent = Parameter::Intent;
using Space = Allocate::Space;

Expr flattened(const Expr& array) {
  if (array.shape().size() == 1) return array;
  Expr count = 1;
  for (const Expr& extent : array.shape()) count = count * gem::clamped_extent(extent);
  return array.op() == gem::Op::literal ? gem::literal({count}, array.values(), array.dtype())
                                        : reshaped(array, {count});
}

class Lineariser {
 public:
  Lineariser(Kernel& kernel, const Target& target, const Linearisation& choice)
      : kernel_(kernel), target_(target), choice_(choice) {}

  void run() {
    for (Transfer& transfer : kernel_.transfers) flatten(transfer);
    Block views;
    for (Parameter& parameter : kernel_.parameters) {
      if (is_run_time_size(parameter.variable)) continue;
      const Expr array = parameter.variable;
      parameter.variable = flattened(array);
      if (parameter.intent == Intent::scratch || array.shape().size() == 1) continue;
      if (const Expr image = lay_out(array, true); image != parameter.variable) {
        views.emplace_back(
            Allocate{image, Space::view, false, gem::indexed(parameter.variable, Exprs{0})});
      }
    }
    for_each<Allocate>(kernel_.body, [&](Allocate& allocate) {
      if (allocate.home) allocate.home = flat_entry(*allocate.home);
      if (allocate.space == Space::heap || allocate.space == Space::device) {
        allocate.array = flattened(allocate.array);
      } else if (allocate.array.shape().size() > 1) {
        allocate.array = lay_out(allocate.array, false);
      }
    });
    for_each<Loop>(kernel_.body, [](Loop& loop) {
      for (Expr& slice : loop.slices) slice = flattened(slice);
    });
    if (!flat_.empty() || !views_.empty() || choice_.flatten) {
      map_accesses(kernel_.body, [&](const Expr& access) { return rewritten(access); });
    }
    kernel_.body.insert(kernel_.body.begin(), views.begin(), views.end());
  }

 private:
  /// A size that holds `value`, unless that is as simple as a name already.
  Expr named(const char* stem, const Expr& value) {
    if (value.operands().empty()) return value;
    const auto [found, is_new] = names_.try_emplace(value, value);
    if (is_new) found->second = define(stem, value);
    return found->second;
  }

  Expr define(const char* stem, const Expr& value) {
    kernel_.derived_sizes.push_back({kernel_.new_size(stem), value});
    return kernel_.derived_sizes.back().size;
  }

  const Exprs& strides_of(const Expr& array) {
    const auto [found, is_new] = strides_.try_emplace(array, array.shape().size(), Expr{1});
    Exprs& strides = found->second;
    for (std::size_t axis = strides.size(); is_new && axis > 1; --axis) {
      const Expr extent = gem::Affine{array.shape()[axis - 1]}.to_expr();
      strides[axis - 2] = named("stride", extent * strides[axis - 1]);
    }
    return strides;
  }

  Expr flat_entry(const Expr& access) {
    const Expr& array = gem::array_of(access);
    const auto [flat, is_new] = flat_.try_emplace(array, array);
    if (is_new) flat->second = flattened(array);
    Expr offset = 0;
    for (std::size_t axis = 0; axis < array.shape().size(); ++axis) {
      const Expr& subscript = access.operand(axis + 1);
      if (subscript.is_zero()) continue;
      // The constant stands apart, so that neighbouring accesses share all that a loop changes.
      const Expr& stride = strides_of(array)[axis];
      gem::Affine affine{subscript};
      const std::int64_t constant = std::exchange(affine.constant, 0);
      offset = offset + stride * affine.to_expr() + constant * stride;
    }
    return gem::indexed(flat->second, Exprs{gem::Affine{offset}.to_expr()});
  }

  /// Chooses how a variable is reached, and returns what is to be declared for it.
  Expr lay_out(const Expr& array, bool is_parameter) {
    const bool is_constant = gem::constant_size(array.shape()).has_value();
    const bool must = array.is_scalar() || (!is_constant && !target_.is_full_c);
    if (must || (choice_.flatten ? choice_.flatten(array) : is_parameter || !is_constant)) {
      Expr flat = flattened(array);
      if (choice_.macros && !array.is_scalar()) {
        kernel_.macros.push_back({array, flat, strides_of(array)});
      } else {
        flat_.emplace(array, flat);
      }
      return flat;
    }
    // The extents of a C array type must be positive.
    gem::Shape shape = array.shape();
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
      const Expr extent = gem::Affine{shape[axis]}.to_expr();
      if (!extent.as_integer()) {
        shape[axis] = named("extent", gem::conditional(extent < 1, 1, extent));
      }
    }
    return views_[array] = reshaped(array, shape);
  }

  Expr rewritten(const Expr& access) {
    const Expr& array = gem::array_of(access);
    if (const auto view = views_.find(array); view != views_.end()) {
      return redirect(access, view->second);
    }
    const bool is_flat_table = array.op() == gem::Op::literal && array.shape().size() > 1 &&
                               !choice_.macros && choice_.flatten && choice_.flatten(array);
    return is_flat_table || flat_.contains(array) ? flat_entry(access) : access;
  }

  void flatten(Transfer& transfer) {
    gem::Shape row = transfer.array.shape();
    if (!row.empty()) row.erase(row.begin());
    const Expr length = flattened(reshaped(transfer.array, row)).shape().front();
    const Expr offset = transfer.first * length;
    transfer.first = offset.is_zero() ? offset : define("offset", offset);
    transfer.count = named("count", transfer.count * length);
    transfer.array = flattened(transfer.array);
  }

  Kernel& kernel_;
  const Target& target_;
  const Linearisation& choice_;
  gem::ExprMap<Expr> flat_;   // The arrays whose subscripts are flattened.
  gem::ExprMap<Expr> views_;  // Those that keep their axes.
  gem::ExprMap<Exprs> strides_;
  gem::ExprMap<Expr> names_;
};

}  // namespace

Kernel linearise(Kernel kernel, const Target& target, const Linearisation& choice) {
  Lineariser{kernel, target, choice}.run();
  return kernel;
}

Kernel linearise_constant_shapes(Kernel kernel, const Linearisation& choice) {
  gem::ExprMap<Expr> flat;
  for (Parameter& parameter : kernel.parameters) {
    Expr& array = parameter.variable;
    if (is_run_time_size(parameter.variable) || array.shape().size() == 1 ||
        !gem::constant_size(array.shape())) {
      continue;
    }
    if (array.is_scalar() || (!choice.macros && (!choice.flatten || choice.flatten(array)))) {
      array = flat.emplace(array, flattened(array)).first->second;
    }
  }
  if (flat.empty()) return kernel;
  map_accesses(kernel.body, [&](const Expr& access) {
    const auto found = flat.find(gem::array_of(access));
    if (found == flat.end()) return access;
    return gem::indexed(found->second, Exprs{gem::flat_offset(access)});
  });
  return kernel;
}

}  // namespace gemcut::impero
