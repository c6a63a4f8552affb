// The lowering's names and declarations: parameters, views, buffers, strides and access macros.
#include <algorithm>

#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/lower_kernel.hpp>
#include <gemcut/gem/subscript.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;
using impero::Allocate;
using Intent = impero::Parameter::Intent;
using Space = Allocate::Space;

std::vector<const Allocate*> buffers_of(const impero::Kernel& kernel) {
  std::vector<const Allocate*> buffers;
  impero::for_each<Allocate>(kernel.body, [&](const Allocate& allocate) {
    if (allocate.space == Space::heap || allocate.space == Space::device) {
      buffers.push_back(&allocate);
    }
  });
  return buffers;
}

}  // namespace

bool may_fail(const impero::Kernel& kernel) { return !buffers_of(kernel).empty(); }

/// Names at file scope come first, so that no local hides one.
void KernelLowering::bind_names() {
  impero::for_each<impero::Loop>(kernel_.body, [&](const impero::Loop& loop) {
    if (loop.role != impero::Loop::Role::thread) return;
    thread_functions_.emplace(&loop, file_.names().fresh(kernel_.name + "_share"));
  });
  for (const impero::AccessMacro& macro : kernel_.macros) {
    const std::string name = file_.names().fresh(macro.array.symbol().name + "_at");
    bindings_.macros.emplace(macro.array, std::pair{name, &macro});
  }
  names_ = file_.names();
  // A view of a parameter takes the user's name.
  impero::for_each<Allocate>(kernel_.body, [&](const Allocate& allocate) {
    if (!allocate.home || impero::is_temporary(allocate.array)) return;
    bindings_.variables[gem::array_of(*allocate.home)] =
        names_.fresh(bind(allocate.array) + "_flat");
  });
  for (const impero::Parameter& parameter : kernel_.parameters) bind(parameter.variable);
  for (const impero::DerivedSize& derived : kernel_.derived_sizes) {
    bindings_.variables[derived.size] = names_.numbered(derived.size.symbol().name);
  }
  for (const impero::AccessMacro& macro : kernel_.macros) define_macro(macro);
  bindings_.used = {};
}

const std::string& KernelLowering::bind(const gem::Expr& variable) {
  const std::string& wish = variable.symbol().name;
  std::string& name = bindings_.variables[variable];
  if (name.empty()) {
    // A temporary may be named by the user too, so its name is made safe after it is numbered.
    name = names_.fresh(impero::is_temporary(variable) ? wish + std::to_string(name_counts_[wish]++)
                                                       : wish);
  }
  return name;
}

Name KernelLowering::local(const std::string& role) {
  std::string& name = locals_[role];
  if (name.empty()) name = names_.fresh(role);
  return Name{name};
}

void KernelLowering::define_macro(const impero::AccessMacro& macro) {
  std::vector<Expr> positions;
  std::optional<Expr> offset;
  for (const gem::Expr& stride : macro.strides) {
    positions.emplace_back(local("p" + std::to_string(positions.size())));
    Expr term = Tuple{{positions.back()}};
    if (!stride.is_filled_with(1)) {
      // An int times a number would be an int.
      term =
          (stride.as_integer() ? Cast{file_.type(gem::DType::int64), term} : term) * scalar(stride);
    }
    offset = offset ? *offset + term : term;
  }
  file_.define(Define{Call{bindings_.macros.at(macro.array).first, positions},
                      Subscript{Name{bind(macro.flat)}, *offset}});
}

Declarator KernelLowering::pointer_to(const gem::Expr& array, bool is_restrict) {
  const auto allocation = allocations_.find(array);
  const bool is_view = allocation != allocations_.end() && allocation->second->home;
  const auto intent = intents_.find(is_view ? gem::array_of(*allocation->second->home) : array);
  Declarator entry = file_.type(array.dtype(), bind(array));
  if (intent != intents_.end()) {
    const std::string& space = file_.dialect().parameter_space;
    if (!space.empty()) entry = Qualified{space, entry};
    if (intent->second == Intent::in) entry = Const{entry};
  }
  const auto home =
      is_view ? allocations_.find(gem::array_of(*allocation->second->home)) : allocations_.end();
  if (home != allocations_.end() && home->second->space == Space::local) {
    const std::string& space = file_.dialect().groups->local_pointer;
    if (!space.empty()) entry = Qualified{space, entry};
  }
  for (std::size_t axis = array.shape().size(); axis > 1; --axis) {
    const gem::Expr& extent = array.shape()[axis - 1];
    entry = ArrayOf{entry, extent.is_zero() ? 1 : scalar(extent)};
  }
  entry = Pointer{entry};
  return is_restrict ? Restrict{entry, file_.dialect().restrict_keyword} : entry;
}

Declarator KernelLowering::declare_parameter(const gem::Expr& variable) {
  if (variable.op() == gem::Op::index) {
    return file_.type(gem::DType::int64, bindings_.indices.at(variable.index()));
  }
  if (bindings_.vectors.contains(variable)) return declare(*allocations_.at(variable));
  return variable.is_scalar() ? file_.type(variable.dtype(), bind(variable))
                              : pointer_to(variable, true);
}

Declarator KernelLowering::declare(const Allocate& allocate) {
  const gem::Expr& array = allocate.array;
  if (allocate.space == Space::stack || array.is_scalar()) return file_.array(array, bind(array));
  bindings_.vectors.insert(array);
  const auto lanes = static_cast<int>(*array.shape().front().as_integer());
  return Value{file_.vector_type(array.dtype(), lanes).name(), bind(array)};
}

/// The views of a buffer overlap, so only those of a user's parameters are `restrict`.
Statement KernelLowering::declare_view(const gem::Expr& view) {
  const gem::Expr& home = *allocations_.at(view)->home;
  Expr start = name(gem::array_of(home));
  if (!home.operand(1).is_zero()) start = start + scalar(home.operand(1));
  if (view.shape().size() > 1) start = Cast{pointer_to(view, false), start};
  return Initializer{pointer_to(view, !impero::is_temporary(view)), start};
}

/// Those that are used.
Statements KernelLowering::declare_sizes() {
  Statements sizes;
  for (auto each = kernel_.derived_sizes.rbegin(); each != kernel_.derived_sizes.rend(); ++each) {
    if (!bindings_.used.set.contains(each->size)) continue;
    sizes.emplace_back(
        Initializer{Const{file_.type(gem::DType::int64, bind(each->size))}, scalar(each->value)});
  }
  std::ranges::reverse(sizes);
  return sizes;
}

Expr KernelLowering::allocate(const gem::Expr& buffer, bool on_device) {
  Expr bytes = double(size_of(buffer.dtype()));
  for (gem::Exprs factors = buffer.shape(); !factors.empty();) {
    const gem::Expr factor = factors.back();
    factors.pop_back();
    if (factor.op() == gem::Op::multiply) {
      factors.append_range(factor.operands());
    } else {
      bytes = bytes * scalar(factor);
    }
  }
  return file_.call(on_device ? SupportFunction::allocate_on_device : SupportFunction::allocate,
                    {bytes});
}

Statements KernelLowering::with_buffers(Statements work) {
  Statements before;
  Statements after;
  std::optional<Expr> is_missing;
  for (const Allocate* buffer : buffers_of(kernel_)) {
    const bool on_device = buffer->space == Space::device;
    before.emplace_back(
        Initializer{pointer_to(buffer->array, false), allocate(buffer->array, on_device)});
    const Expr pointer = name(buffer->array);
    is_missing = is_missing ? *is_missing || !pointer : !pointer;
    after.emplace_back(file_.call(
        on_device ? SupportFunction::release_on_device : SupportFunction::release, {pointer}));
  }
  if (!is_missing) return work;
  const Name failed = local("failed");
  before.emplace_back(Initializer{Const{Value{"int", failed.text}}, *is_missing});
  before.emplace_back(If{!failed, std::move(work)});
  before.append_range(after);
  before.emplace_back(Return{failed});
  return before;
}

}  // namespace gemcut::backends
