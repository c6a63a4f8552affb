// Functionals and vectors over a whole domain.
#include <gemcut/assembly/constraints.hpp>
#include <gemcut/assembly/mesh_kernel.hpp>
#include <gemcut/assembly/threads.hpp>
#include <gemcut/assembly/vector.hpp>

namespace gemcut::assembly {
namespace {

auto kernels_for(const forms::Form& form, const Assembler& assembler, const Dofs* rows) {
  auto kernels = std::make_shared<std::vector<MeshKernel>>();
  for (const Part& part : parts_of(form, assembler, rows)) {
    const int lanes = part.lanes(assembler.options());
    MeshProgram program{part, assembler,
                        part.element_program(part.form, assembler.options(), lanes)};
    kernels->emplace_back(program, program.body(),
                          rows != nullptr ? program.add_to_vector(*rows) : program.add_to_total(),
                          lanes);
  }
  return kernels;
}

}  // namespace

Functional::Functional(const forms::Form& form, Domain domain, const Inputs& inputs,
                       Options options)
    : Assembler(form, std::move(domain), {}, inputs, std::move(options)),
      kernels_(kernels_for(form, *this, nullptr)) {}

gem::Complex Functional::assemble() const {
  gem::Complex total;
  with_scalar_type(options().scalar_type, [&]<class T>(T*) {
    for (const MeshKernel& kernel : *kernels_) {
      // A cache line for each block's sum, so that threads do not contend for them.
      constexpr std::size_t step = impero::cache_line_bytes / sizeof(T);
      std::vector<T> sums(step * kernel.block_count());
      kernel.run(arrays(), sums.data(), options().threads.count, step * sizeof(T));
      for (const T sum : sums) total += sum;
    }
  });
  return total;
}

Vector::Vector(const forms::Form& form, Domain domain, Dofs rows, const Inputs& inputs,
               Options options)
    : Assembler(form, std::move(domain), {rows}, inputs, std::move(options)),
      rows_(std::move(rows)),
      kernels_(kernels_for(form, *this, &rows_)) {}

void Vector::assemble(const Buffer& b) const {
  require_output(b, rows_.count(), "the vector");
  fill_with_zeros(b, options().threads.count);
  for (const MeshKernel& kernel : *kernels_) kernel.run(arrays(), b.data, options().threads.count);
  zero_constrained(rows_, b);
}

}  // namespace gemcut::assembly
