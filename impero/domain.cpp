// Translates gem's integer expressions and conditions to isl. Every index, size and unknown is an
// isl parameter, so that isl lines the spaces up by itself.
#include <algorithm>

#include <fmt/format.h>
#include <isl/aff.h>
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/domain.hpp>

namespace gemcut::impero {
namespace {

using gem::Expr;
using gem::Op;

/// Owns an isl object. `take` gives a reference to a function that consumes one.
template <class T, T* (*copy)(T*), T* (*destroy)(T*)>
class Owned {
 public:
  explicit Owned(T* object) : object_(object, destroy) {
    if (object == nullptr) {
      throw UnsupportedError("a subscript is too complicated to prove in bounds");
    }
  }
  T* get() const { return object_.get(); }
  T* take() const { return copy(object_.get()); }

 private:
  std::shared_ptr<T> object_;
};

using Set = Owned<isl_set, isl_set_copy, isl_set_free>;
using Function = Owned<isl_pw_aff, isl_pw_aff_copy, isl_pw_aff_free>;
using Point = Owned<isl_point, isl_point_copy, isl_point_free>;
using Value = Owned<isl_val, isl_val_copy, isl_val_free>;

Set operator&(const Set& a, const Set& b) { return Set{isl_set_intersect(a.take(), b.take())}; }
Set operator|(const Set& a, const Set& b) { return Set{isl_set_union(a.take(), b.take())}; }
Set operator~(const Set& a) { return Set{isl_set_complement(a.take())}; }
Set operator<(const Function& a, const Function& b) {
  return Set{isl_pw_aff_lt_set(a.take(), b.take())};
}
Set operator<=(const Function& a, const Function& b) {
  return Set{isl_pw_aff_le_set(a.take(), b.take())};
}
bool is_empty(const Set& set) { return isl_set_is_empty(set.get()) == isl_bool_true; }

class Translator {
 public:
  Translator() : context_(new_context()), facts_(everything()) {}

  Set everything() const {
    return Set{isl_set_universe(isl_space_set_alloc(context_.get(), 0, 0))};
  }

  /// What is known of the unknowns met so far, whichever loops run.
  const Set& facts() const { return facts_; }

  Set within(const Expr& value, const Expr& extent) {
    const Function function = integer(value);
    const Function end = integer(extent);
    return (constant(0) <= function) & (function < end);
  }

  Function integer(const Expr& e) {
    if (const auto value = e.as_integer()) return constant(*value);
    // Only int64 arithmetic is taken as exact; narrower values may have wrapped.
    if (e.op() == Op::cast && e.dtype() == gem::DType::int64 && is_integer(e.operand(0).dtype())) {
      return integer(e.operand(0));
    }
    if (e.op() == Op::conditional) {
      const Set holds = condition(e.operand(0));
      const Function then = integer(e.operand(1));
      const Function otherwise = integer(e.operand(2));
      return Function{
          isl_pw_aff_union_add(isl_pw_aff_intersect_domain(then.take(), holds.take()),
                               isl_pw_aff_subtract_domain(otherwise.take(), holds.take()))};
    }
    if (const auto entry = gem::index_arithmetic(e)) {
      return integer(gem::cast(*entry, gem::DType::int64));
    }
    if (e.dtype() != gem::DType::int64 || !is_quasi_affine(e)) return unknown(e);
    const Function a = integer(e.operands().front());
    if (e.op() == Op::negate) return Function{isl_pw_aff_neg(a.take())};
    const Function b = integer(e.operands().back());
    if (e.op() == Op::add) return Function{isl_pw_aff_add(a.take(), b.take())};
    if (e.op() == Op::multiply) return Function{isl_pw_aff_mul(a.take(), b.take())};
    return Function{isl_pw_aff_floor(isl_pw_aff_div(a.take(), b.take()))};
  }

  Set condition(const Expr& e) {
    if (e.number()) return e.is_zero() ? ~everything() : everything();
    if (const auto entry = gem::index_arithmetic(e)) return condition(*entry);
    if (e.op() == Op::logical_not) return ~condition(e.operand(0));
    if (e.op() == Op::logical_and || e.op() == Op::logical_or) {
      const Set a = condition(e.operand(0));
      const Set b = condition(e.operand(1));
      return e.op() == Op::logical_and ? a & b : a | b;
    }
    const bool compares = e.op() == Op::less || e.op() == Op::less_equal || e.op() == Op::equal;
    if (!compares || !is_integer(e.operand(0).dtype())) return constant(0) < unknown(e);
    if (e.op() == Op::equal) return equal(e.operand(0), e.operand(1));
    const Function a = integer(e.operand(0));
    const Function b = integer(e.operand(1));
    return e.op() == Op::less ? a < b : a <= b;
  }

  /// The part of `set` where loads from one array are equal if their subscripts are. Each pair may
  /// double its pieces, so this is kept for when the other facts do not suffice.
  Set with_like_loads_equal(Set set) {
    constexpr int most_pairs = 6;
    const gem::Exprs loads = unknowns_;
    int pairs = 0;
    for (auto a = loads.begin(); a != loads.end(); ++a) {
      for (auto b = loads.begin(); b != a && a->op() == Op::indexed && is_integer(a->dtype());
           ++b) {
        if (b->op() != Op::indexed || b->operand(0) != a->operand(0) || ++pairs > most_pairs) {
          continue;
        }
        Set holds = equal(*a, *b);
        for (std::size_t k = 1; k < a->operands().size(); ++k) {
          holds = holds | ~equal(a->operand(k), b->operand(k));
        }
        set = set & holds;
      }
    }
    return set;
  }

  std::string describe(const Point& point, const Set& set) const {
    std::vector<std::string> parts;
    gem::Printer printer;
    for (std::size_t k = 0; k < unknowns_.size(); ++k) {
      const int position = isl_set_find_dim_by_name(set.get(), isl_dim_param, label(k).c_str());
      if (position < 0) continue;
      const Value value{isl_point_get_coordinate_val(point.get(), isl_dim_param, position)};
      parts.push_back(
          fmt::format("{} = {}", printer.print(unknowns_[k]), isl_val_get_num_si(value.get())));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

 private:
  static std::shared_ptr<isl_ctx> new_context() {
    constexpr unsigned long most_operations = 20'000'000;
    std::shared_ptr<isl_ctx> context{isl_ctx_alloc(), isl_ctx_free};
    isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(context.get(), most_operations);
    return context;
  }

  static std::string label(std::size_t k) { return fmt::format("p{}", k); }

  static bool is_quasi_affine(const Expr& e) {
    if (e.op() == Op::multiply) return e.operand(0).as_integer().has_value();
    if (e.op() == Op::floor_divide) return e.operand(1).as_integer() > 0;
    return e.op() == Op::add || e.op() == Op::negate;
  }

  Set equal(const Expr& x, const Expr& y) {
    const Function a = integer(x);
    const Function b = integer(y);
    return (a <= b) & (b <= a);
  }

  Function constant(std::int64_t value) const {
    return Function{
        isl_pw_aff_val_on_domain(everything().take(), isl_val_int_from_si(context_.get(), value))};
  }

  Function unknown(const Expr& e) {
    const auto k = static_cast<std::size_t>(std::ranges::find(unknowns_, e) - unknowns_.begin());
    Function value{isl_pw_aff_param_on_domain_id(
        everything().take(), isl_id_alloc(context_.get(), label(k).c_str(), nullptr))};
    if (k < unknowns_.size()) return value;
    unknowns_.push_back(e);
    const Expr& array = gem::array_of(e);
    if (is_run_time_size(array)) {
      facts_ = facts_ & (constant(0) <= value);
    } else if (array.op() == Op::variable && array.symbol().bound) {
      // An array without entries says nothing of its bound, which may then be zero.
      Set in_range = within(e, *array.symbol().bound);
      for (const Expr& extent : array.shape()) {
        in_range = in_range | (integer(extent) <= constant(0));
      }
      facts_ = facts_ & in_range;
      // A subscript that is an entry of another such array shows that this one has entries.
      for (const Expr& subscript : gem::subscripts_of(e)) {
        if (std::ranges::contains(gem::post_order({subscript}), Op::indexed, &Expr::op)) {
          integer(subscript);
        }
      }
    } else if (e.op() == Op::multiply && e.dtype() == gem::DType::int64) {
      // b * floor(a / b) lies in (a - b, a], which bounds a remainder by a run-time size.
      for (const std::size_t side : {0, 1}) {
        const Expr &quotient = e.operand(side), &b = e.operand(1 - side);
        if (quotient.op() != Op::floor_divide || quotient.operand(1) != b) continue;
        const Set in_range = within(quotient.operand(0) - e, b) | (integer(b) <= constant(0));
        facts_ = facts_ & in_range;
      }
    } else if (array.op() == Op::literal && is_integer(e.dtype())) {
      if (const auto range = gem::range_of(e)) {
        facts_ = facts_ & (constant(range->low) <= value) & (value <= constant(range->high));
      }
    }
    return value;
  }

  std::shared_ptr<isl_ctx> context_;  // First, so that it outlives the objects in it.
  Set facts_;
  gem::Exprs unknowns_;
};

}  // namespace

struct Domain::State {
  std::shared_ptr<Translator> translator;
  Set iterations;
};

Domain::Domain(const gem::Indices& loops) {
  const auto translator = std::make_shared<Translator>();
  Set iterations = translator->everything();
  for (const gem::Index& index : loops) {
    iterations = iterations & translator->within(index, index.extent());
  }
  state_ = std::make_shared<State>(State{translator, iterations});
}

Domain Domain::where(const Expr& condition, bool holds) const {
  const Set set = state_->translator->condition(condition);
  return Domain{std::make_shared<State>(
      State{state_->translator, state_->iterations & (holds ? set : ~set)})};
}

std::optional<std::string> Domain::escape(const Expr& subscript, const Expr& extent) const {
  Translator& translator = *state_->translator;
  const Set outside = ~translator.within(subscript, extent);
  const Set escapes = state_->iterations & translator.facts() & outside;
  if (is_empty(escapes) || is_empty(translator.with_like_loads_equal(escapes))) return std::nullopt;
  return translator.describe(Point{isl_set_sample_point(escapes.take())}, escapes);
}

}  // namespace gemcut::impero
