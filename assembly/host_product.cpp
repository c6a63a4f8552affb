// An operator's product on the host.
#include <gemcut/assembly/compiled_actions.hpp>
#include <gemcut/assembly/constraints.hpp>
#include <gemcut/assembly/mesh_kernel.hpp>
#include <gemcut/assembly/product.hpp>

namespace gemcut::assembly {
namespace {

class HostProduct final : public Product {
 public:
  HostProduct(const forms::Form& form, const Assembler& assembler, Dofs rows, Dofs columns)
      : rows_(std::move(rows)),
        columns_(std::move(columns)),
        threads_(assembler.options().threads.count),
        actions_(threads_) {
    for (const Part& part : parts_of(form, assembler, &rows_)) {
      actions_.add(plan_action(part, assembler, columns_, part.lanes(assembler.options())), rows_,
                   Store{});
    }
  }

  void apply(std::vector<Buffer> arrays, const Buffer& y, bool is_constrained) override {
    for (int slot = 0; slot < std::ssize(arrays); ++slot) {
      if (actions_.is_stored_from(slot)) actions_.watch(slot, arrays[slot], [] {});
    }
    const Buffer x = arrays[Assembler::trial_slot];
    if (is_constrained && !columns_.constraints().empty()) {
      masked_.resize(bytes_of(x) / sizeof(gem::Complex) + 1);
      copy(x, arrays[Assembler::trial_slot].data = masked_.data(), threads_);
      zero_constrained(columns_, arrays[Assembler::trial_slot]);
    }
    fill_with_zeros(y, threads_);
    actions_.add_to(y, arrays);
    if (!is_constrained) return;
    rows_ == columns_ ? apply_identity(rows_, x.data, y) : zero_constrained(rows_, y);
  }

  std::size_t bytes() const override {
    return actions_.bytes() + masked_.size() * sizeof(gem::Complex);
  }
  std::string source() const override { return actions_.source(); }

 private:
  Dofs rows_, columns_;
  int threads_;
  CompiledActions<MeshKernel> actions_;
  std::vector<gem::Complex> masked_;  // The vector, with zeros for the constrained columns.
};

}  // namespace

std::unique_ptr<Product> product_on_host(const forms::Form& form, const Assembler& assembler,
                                         const Dofs& rows, const Dofs& columns) {
  return std::make_unique<HostProduct>(form, assembler, rows, columns);
}

}  // namespace gemcut::assembly
