// The one lowering, from a loop tree to a C function in any dialect.
#include <algorithm>

#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/lower_expression.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::backends {
namespace {

using impero::Allocate;
using impero::Loop;
using impero::Store;
using Intent = impero::Parameter::Intent;

class KernelLowering {
 public:
  KernelLowering(const impero::Kernel& kernel, FileScope& file) : kernel_(kernel), file_(file) {
    impero::for_each<Store>(kernel.body, [&](const Store& store) {
      ++store_counts_[gem::array_of(store.target)];
      declare_shared(store);
    });
  }

  coffee::FunctionBody run() {
    const std::string name = file_.names().fresh(kernel_.name);
    names_ = file_.names();
    std::vector<coffee::Declarator> parameters;
    for (const impero::Parameter& parameter : kernel_.parameters) {
      parameters.push_back(declare(parameter));
    }
    const coffee::Statements work = lower(kernel_.body);
    coffee::Statements body;
    for (const impero::Parameter& parameter : kernel_.parameters) {
      if (bindings_.used.contains(parameter.variable)) continue;
      body.emplace_back(coffee::Cast{coffee::Value{"void"},
                                     coffee::Name{bindings_.variables.at(parameter.variable)}});
    }
    body.insert(body.end(), work.begin(), work.end());
    const coffee::FunctionDeclaration function{coffee::Value{"void", name}, std::move(parameters)};
    return {coffee::Specified{file_.dialect().kernel_specifier, function}, std::move(body)};
  }

 private:
  /// Defines a store's tables and types before any local is named, and in a fixed order.
  void declare_shared(const Store& store) {
    for (const gem::Expr& node : gem::post_order({store.target, store.value})) {
      if (node.op() == gem::Op::literal && !node.is_scalar()) file_.table(node);
    }
    if (store.lanes) {
      file_.names().reserve(file_.vector_type(store.target.dtype(), store.lanes->width).name() +
                            "_unaligned");
    }
  }

  const std::string& bind(const gem::Expr& variable) {
    const std::string& wish = variable.symbol().name;
    return bindings_.variables[variable] =
               impero::is_temporary(variable) ? names_.numbered(wish) : names_.fresh(wish);
  }

  coffee::Declarator declare(const impero::Parameter& parameter) {
    coffee::Declarator value = file_.type(parameter.variable.dtype(), bind(parameter.variable));
    if (parameter.intent == Intent::size) return value;
    if (const std::string& space = file_.dialect().parameter_space; !space.empty()) {
      value = coffee::Qualified{space, value};
    }
    if (parameter.intent == Intent::in) value = coffee::Const{value};
    return coffee::Qualified{"restrict", coffee::Pointer{value}};
  }

  coffee::Declarator declare(const Allocate& allocate) {
    const gem::Expr& array = allocate.array;
    if (allocate.space == Allocate::Space::stack || array.is_scalar()) {
      return file_.array(array, bind(array));
    }
    bindings_.vectors.insert(array);
    const auto lanes = static_cast<int>(*array.shape().front().as_integer());
    return coffee::Value{file_.vector_type(array.dtype(), lanes).name(), bind(array)};
  }

  coffee::Statements lower(const impero::Block& block) {
    // A register is declared by the store that first sets it, if that is in the same block.
    gem::ExprMap<const Allocate*> registers;
    gem::ExprSet set_here;
    for (const impero::Statement& statement : block) {
      const auto* store = std::get_if<Store>(&statement);
      if (store != nullptr && store->mode == Store::Mode::assign) {
        set_here.insert(gem::array_of(store->target));
      }
    }
    coffee::Statements result;
    for (const impero::Statement& statement : block) {
      if (const auto* allocate = std::get_if<Allocate>(&statement)) {
        if (allocate->space == Allocate::Space::registers && set_here.contains(allocate->array)) {
          registers.emplace(allocate->array, allocate);
        } else {
          result.emplace_back(declare(*allocate));
        }
      } else if (const auto* store = std::get_if<Store>(&statement)) {
        const auto pending = registers.extract(gem::array_of(store->target));
        result.push_back(pending ? initialise(*pending.mapped(), *store) : lower(*store));
      } else if (const auto* loop = std::get_if<Loop>(&statement)) {
        lower(*loop, result);
      } else {
        result.emplace_back(coffee::Comment{std::get<impero::Comment>(statement).text});
      }
    }
    return result;
  }

  coffee::Statement initialise(const Allocate& allocate, const Store& store) {
    ExpressionLowering expressions{file_, bindings_, store.lanes};
    const coffee::Expr value =
        store.lanes ? expressions.lower_vector(store.value) : expressions.lower(store.value);
    const coffee::Declarator variable = declare(allocate);
    return coffee::Initializer{
        store_counts_.at(allocate.array) > 1 ? variable : coffee::Const{variable}, value};
  }

  coffee::Statement lower(const Store& store) {
    ExpressionLowering expressions{file_, bindings_, store.lanes};
    const bool adds = store.mode == Store::Mode::add;
    const coffee::Expr target = expressions.entry(store.target);
    const coffee::Expr value =
        store.lanes ? expressions.lower_vector(store.value) : expressions.lower(store.value);
    if (store.lanes && !bindings_.vectors.contains(gem::array_of(store.target))) {
      return file_.dialect().store(expressions.vector_type(store.target), target, value, adds);
    }
    return coffee::Assign{target, value, adds ? std::optional{coffee::Infix::add} : std::nullopt};
  }

  /// Loops that are not nested in each other reuse a name.
  std::string name_for(const gem::Index& index) {
    std::vector<std::string>& free = free_index_names_[index.name()];
    if (free.empty()) return names_.fresh(index.name());
    std::string name = std::move(free.back());
    free.pop_back();
    return name;
  }

  void lower(const Loop& loop, coffee::Statements& result) {
    const coffee::Name index{bindings_.indices[loop.index] = name_for(loop.index)};
    const coffee::Value counter = file_.type(gem::DType::int64, index.text);
    const coffee::Expr in_range =
        index < ExpressionLowering{file_, bindings_}.lower(loop.index.extent());
    if (loop.role == Loop::Role::work_item) {
      result.emplace_back(
          coffee::Initializer{coffee::Const{counter}, file_.dialect().work_item_id.value()});
      result.emplace_back(coffee::If{in_range, lower(loop.body)});
      return;
    }
    result.emplace_back(coffee::For{
        {counter, 0}, in_range, coffee::Unary{coffee::Prefix::increment, index}, lower(loop.body)});
    free_index_names_[loop.index.name()].push_back(index.text);
  }

  const impero::Kernel& kernel_;
  FileScope& file_;
  coffee::Names names_;
  Bindings bindings_;
  gem::ExprMap<int> store_counts_;
  std::map<std::string, std::vector<std::string>> free_index_names_;
};

}  // namespace

coffee::FunctionBody lower(const impero::Kernel& kernel, FileScope& file) {
  return KernelLowering{kernel, file}.run();
}

}  // namespace gemcut::backends
