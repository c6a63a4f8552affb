// The lazy array.
#include <fmt/core.h>

#include <gemcut/gem/array/array.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>

namespace gemcut::arrays {

using namespace gem;

Array::Array(Expr expr) : base_(std::move(expr)) {
  if (base_.op() == Op::component_tensor) {
    *this = from_entry(base_.bound_indices(), base_.operand(0));
  }
}

/// The indices of the lambdas around it become first axes too. Every intermediate is then a whole
/// array, which substitution leaves alone.
Array Array::from_entry(const Indices& axes, const Expr& entry, Storage storage, std::string name) {
  if (axes.empty()) return entry;
  const Indices outer = without(entry.free_indices(), axes);
  Array array = intermediate(concatenate(outer, axes), entry, storage, std::move(name));
  array.leading_.assign_range(outer);
  return array;
}

Shape Array::shape() const {
  return {base_.shape().begin() + std::ssize(leading_), base_.shape().end()};
}

Array Array::at(const Arrays& subscripts) const {
  if (subscripts.size() > rank()) {
    throw InputError(fmt::format("an array of shape {} is given {} subscripts", to_string(shape()),
                                 subscripts.size()));
  }
  Array part = *this;
  for (const Array& subscript : subscripts) {
    if (subscript.rank() > 0 || !is_integer(subscript.dtype())) {
      throw InputError(fmt::format("a subscript is {} of shape {}, not an integer; see take()",
                                   name_of(subscript.dtype()), to_string(subscript.shape())));
    }
    part.leading_.push_back(subscript.entry());
  }
  return part.rank() > 0 ? part : Array{base_.at(part.leading_)};
}

Expr Array::entry(const Exprs& subscripts) const {
  Exprs all = leading_;
  all.append_range(subscripts);
  return indexed(base_, std::move(all));
}

Expr Array::entry(const Indices& subscripts) const {
  return entry(Exprs(subscripts.begin(), subscripts.end()));
}

Indices Array::axes() const {
  const bool is_whole =
      base_.op() == Op::intermediate && leading_.empty() && base_.free_indices().empty();
  return is_whole ? base_.bound_indices() : indices_for(shape());
}

Expr Array::dense() const {
  if (rank() == 0 || (leading_.empty() && base_.op() == Op::variable)) return base_;
  const Indices axes = indices_for(shape());
  return intermediate(axes, entry(axes), Storage::stored);
}

Array Array::with(Storage storage) const {
  Array array = *this;
  if (base_.op() == Op::intermediate) {
    array.base_ =
        intermediate(base_.bound_indices(), base_.operand(0), storage, base_.symbol().name);
    return array;
  }
  const Indices axes = indices_for(shape());
  return from_entry(axes, entry(axes), storage);
}

Array Array::named(std::string name) const {
  Array array = base_.op() == Op::intermediate ? *this : with(Storage::automatic);
  if (const Expr base = array.base_; base.op() == Op::intermediate) {
    array.base_ =
        intermediate(base.bound_indices(), base.operand(0), base.storage(), std::move(name));
  }
  return array;
}

Array placeholder(std::string name, Shape shape, DType dtype) {
  return variable(std::move(name), quasi_affine(std::move(shape)), dtype);
}

Array index_placeholder(std::string name, Shape shape, const Expr& bound, DType dtype) {
  return index_array(std::move(name), quasi_affine(std::move(shape)), quasi_affine({bound}).front(),
                     dtype);
}

Array constant(Shape shape, std::span<const double> values, DType dtype) {
  return literal(std::move(shape), values, dtype);
}

Array full(const Shape& shape, const Array& value) { return stack_over(indices_for(shape), value); }

Array arange(const Expr& count) {
  const Index i{count};
  return Array::from_entry({i}, i);
}

Arrays scalars_of(const Indices& indices) {
  Arrays scalars;
  for (const Index& index : indices) scalars.emplace_back(Expr{index});
  return scalars;
}

Array stack_over(const Indices& indices, const Array& item) {
  const Indices own = indices_for(item.shape());
  return Array::from_entry(concatenate(indices, own), item.entry(own));
}

void refuse_arity(std::size_t count) {
  throw InputError(fmt::format("the lambda must take {} indices", count));
}

}  // namespace gemcut::arrays
