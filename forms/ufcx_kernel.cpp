// The kernel proper takes one pointer for each array. A wrapper finds them in UFCx's arguments.
#include <algorithm>

#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/forms/ufcx_kernel.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::forms {
namespace {

using namespace coffee;
using CExpr = coffee::Expr;

std::int64_t entry_count(const gem::Expr& array) { return *gem::constant_size(array.shape()); }

class Wrapper {
 public:
  Wrapper(const impero::Kernel& kernel, gem::DType scalar_type, const backends::FileScope& file)
      : kernel_(kernel),
        file_(file),
        real_(file.type(part_type(scalar_type)).base_type),
        is_complex_(is_complex(scalar_type)) {
    arguments_ = {as_reals(Name{"A"}, false), Name{"coordinate_dofs"}};
  }

  void pass_function(const char* array, std::int64_t offset) {
    arguments_.push_back(as_reals(offset == 0 ? CExpr{Name{array}} : Name{array} + offset, true));
    std::erase(unused_, array);
  }

  /// UFCx's integers are of other types than the kernel's.
  void pass_selector(const char* array, int sides) {
    std::vector<CExpr> entries;
    for (int side = 0; side < sides; ++side) entries.emplace_back(Subscript{Name{array}, side});
    arguments_.emplace_back(Cast{ArrayOf{Const{POD{coffee::DType::int32}}}, Braces{entries}});
    std::erase(unused_, array);
  }

  std::size_t passed() const { return arguments_.size(); }

  FunctionBody finish(const std::string& name, const std::string& callee) {
    Statements body;
    for (const std::string& parameter : unused_) {
      body.emplace_back(Cast{Value{"void"}, Name{parameter}});
    }
    body.push_back(call(callee));
    const std::string scalar = is_complex_ ? real_ + " _Complex" : real_;
    const auto array = [](Declarator entry) {
      return Qualified{"restrict", Pointer{std::move(entry)}};
    };
    return {Static{FunctionDeclaration{
                Value{"void", name},
                {array(Value{scalar, "A"}), array(Const{Value{scalar, "w"}}),
                 array(Const{Value{scalar, "c"}}), array(Const{Value{real_, "coordinate_dofs"}}),
                 array(Const{Value{"int", "entity_local_index"}}),
                 array(Const{POD{coffee::DType::uint8, "quadrature_permutation"}}),
                 Pointer{Value{"void", "custom_data"}}}}},
            body};
  }

 private:
  CExpr as_reals(const CExpr& pointer, bool is_const) const {
    const Value real{real_};
    return is_complex_ ? Cast{Pointer{is_const ? Const{real} : Declarator{real}}, pointer}
                       : pointer;
  }

  /// UFCx has no status to return, so a kernel that cannot get its memory fills the tensor with
  /// NaN.
  Statement call(const std::string& callee) const {
    if (!backends::may_fail(kernel_)) return Call{callee, arguments_};
    const Name i{"i"};
    const For poison{{file_.type(gem::DType::int64, i.text), 0},
                     i < entry_count(kernel_.parameters[0].variable),
                     Unary{Prefix::increment, i},
                     {Assign{arguments_[0][i], Name{"NAN"}}}};
    return If{Call{callee, arguments_}, {poison}};
  }

  const impero::Kernel& kernel_;
  const backends::FileScope& file_;
  std::string real_;
  bool is_complex_;
  std::vector<CExpr> arguments_;
  std::vector<std::string> unused_{"w", "c", "entity_local_index", "quadrature_permutation",
                                   "custom_data"};
};

bool reads(const impero::Kernel& kernel, const gem::Expr& parameter) {
  bool found = false;
  impero::for_each<impero::Store>(kernel.body, [&](const impero::Store& store) {
    found = found || std::ranges::contains(impero::loads_of(store), parameter, gem::array_of);
  });
  return found;
}

}  // namespace

UfcxKernel write_ufcx_kernel(const ElementProgram& element, const Exprs& coefficients,
                             const Exprs& constants, const Options& options,
                             backends::FileScope& file) {
  backends::Options on_host = options.for_backend();
  on_host.device = Device::host;
  on_host.threads = {};
  on_host.placement.overflow = Placement::Memory::heap;  // UFCx passes no workspace.
  const impero::Kernel kernel =
      backends::run_passes(element.program, target_for(options.arch), on_host);
  const FunctionBody function = backends::lower(kernel, file);

  UfcxKernel result{{},
                    file.names().fresh("tabulate_" + function.declaration.name),
                    std::vector<bool>(coefficients.size())};
  Wrapper wrapper{kernel, options.scalar_type, file};
  for (const forms::Expr& passed : element.functions) {
    const Terminal& terminal = *terminal_of(passed.value());
    const Exprs& list = terminal.space ? coefficients : constants;
    std::int64_t offset = 0;
    std::size_t position = 0;
    for (; position < list.size() && list[position].value() != passed.value(); ++position) {
      const auto& space = terminal_of(list[position].value())->space;
      offset += space ? element.sides * space->dof_count() : entry_count(list[position].value());
    }
    if (position == list.size()) {
      throw InputError("'" + terminal.name + "' occurs, but is not among those declared");
    }
    if (terminal.space) {
      result.reads_coefficient[position] =
          reads(kernel, kernel.parameters[wrapper.passed()].variable);
    }
    wrapper.pass_function(terminal.space ? "w" : "c", offset);
  }
  for (const char* selector : {"entity_local_index", "quadrature_permutation"}) {
    if (wrapper.passed() < element.program.parameters.size()) {
      wrapper.pass_selector(selector, element.sides);
    }
  }
  result.definitions = {Line{}, function, Line{},
                        wrapper.finish(result.name, function.declaration.name)};
  return result;
}

}  // namespace gemcut::forms
