// Writes the statements of a loop tree as C. Private to the lowering.
#pragma once

#include <gemcut/backends/lower_expression.hpp>

namespace gemcut::backends {

class KernelLowering {
 public:
  KernelLowering(const impero::Kernel& kernel, FileScope& file);
  coffee::FunctionBody run();

 private:
  // Names and declarations, in lower_memory.cpp.
  void bind_names();
  const std::string& bind(const gem::Expr& variable);
  void define_macro(const impero::AccessMacro& macro);
  coffee::Declarator pointer_to(const gem::Expr& array, bool is_restrict);
  coffee::Declarator declare_parameter(const gem::Expr& variable);
  coffee::Declarator declare(const impero::Allocate& allocate);
  coffee::Statement declare_view(const gem::Expr& view);
  coffee::Statements declare_sizes();
  coffee::Expr allocate(const gem::Expr& buffer, bool on_device);
  coffee::Statements with_buffers(coffee::Statements work);

  // Statements, in lower.cpp.
  void declare_shared(const impero::Store& store);
  coffee::Statements lower(const impero::Block& block);
  coffee::Statement initialise(const impero::Allocate& allocate, const impero::Store& store);
  coffee::Statement lower(const impero::Store& store);
  void lower(const impero::Loop& loop, coffee::Statements& result);
  coffee::Statement lower(const impero::Prefetch& hint);
  coffee::Expr streams(const gem::Expr& array);
  std::string name_for(const gem::Index& index);
  coffee::For count(const impero::Loop& loop, coffee::Expr first, coffee::Expr end,
                    coffee::Statements body);

  // Loops that run on threads or on a device, in lower_region.cpp.
  struct Region {
    coffee::Statements body;
    gem::Exprs captured;  ///< What it uses from outside. Views are declared anew in the body.
  };
  Region capture(const impero::Loop& loop);
  coffee::Statement lower_threaded(const impero::Loop& loop);
  coffee::Statements run_share(const impero::Loop& loop, const gem::Exprs& captured,
                               const coffee::Call& call);
  coffee::Statement lower_offloaded(const impero::Loop& loop);
  coffee::Expr section(const impero::Transfer& transfer);
  coffee::Statements in_data_region(coffee::Statements work);

  // Loops of groups and of work-items, in lower_groups.cpp.
  coffee::Statements declare_local_memory();
  coffee::Statement lower_concurrent(const impero::Loop& nest);
  coffee::Statements at_position(const impero::Loop& nest, const coffee::Expr& position);

  coffee::Expr scalar(const gem::Expr& expr) {
    return ExpressionLowering{file_, bindings_}.lower(expr);
  }
  coffee::Expr name(const gem::Expr& array) {
    return ExpressionLowering{file_, bindings_}.name(array);
  }
  /// The local with this role, which has one name throughout the kernel.
  coffee::Name local(const std::string& role);

  const impero::Kernel& kernel_;
  FileScope& file_;
  coffee::Names names_;
  Bindings bindings_;
  gem::ExprMap<impero::Parameter::Intent> intents_;
  gem::ExprMap<const impero::Allocate*> allocations_;
  gem::ExprMap<const impero::Transfer*> transfers_;
  gem::ExprMap<int> store_counts_;
  gem::ExprSet streamed_;
  std::map<const impero::Loop*, std::string> thread_functions_;
  const impero::Loop* sub_kernel_ = nullptr;
  std::map<std::string, std::string> locals_;
  std::map<std::string, int> name_counts_;
  std::map<std::string, std::vector<std::string>> free_index_names_;
};

}  // namespace gemcut::backends
