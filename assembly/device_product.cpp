// An operator's product on an accelerator. Each array may be there or on the host.
#include <gemcut/assembly/compiled_actions.hpp>
#include <gemcut/assembly/device_kernel.hpp>
#include <gemcut/assembly/device_watch.hpp>
#include <gemcut/assembly/product.hpp>
#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/executable.hpp>
#include <gemcut/gem.hpp>

namespace gemcut::assembly {
namespace {

using backends::DeviceArray;

backends::Options options_for(const Options& form_options) {
  backends::Options options = form_options.for_backend();
  options.linearisation = {};
  options.accelerator = backends::accelerator_for(options);
  options.mapping = mapping_for(options, options.accelerator->info().limits);
  return options;
}

/// Makes a vector of the free entries of one, and of zeros or another's entries where constrained.
class Mask {
 public:
  Mask(const Dofs& dofs, bool has_identity, gem::DType dtype, const backends::Options& options)
      : choices_(*options.accelerator, choices_for(dofs, has_identity)),
        choose_(program_for(dtype), options) {}

  void operator()(const DeviceArray& free, const DeviceArray& given,
                  const DeviceArray& result) const {
    choose_({{"n", result.size()},
             {"choice", choices_},
             {"free", free},
             {"given", given},
             {"result", result}});
  }

 private:
  enum Choice : std::uint8_t { take_free, take_zero, take_given };

  static std::vector<std::int32_t> choices_for(const Dofs& dofs, bool has_identity) {
    std::vector<std::int32_t> choices(dofs.count(), take_free);
    for (const std::int32_t dof : dofs.constraints()) {
      choices[dof] = has_identity && dofs.owns(dof) ? take_given : take_zero;
    }
    return choices;
  }

  static gem::Program program_for(gem::DType dtype) {
    const gem::Index i{gem::size("n")};
    const auto entry = [&](const char* name) {
      return gem::variable(name, {i.extent()}, dtype)(i);
    };
    const auto is = [&](int choice) {
      return gem::equal(gem::variable("choice", {i.extent()}, gem::DType::int32)(i), choice);
    };
    return {{gem::assign(entry("result"),
                         gem::conditional(is(take_free), entry("free"),
                                          gem::conditional(is(take_given), entry("given"),
                                                           gem::zeros({}, dtype))))},
            "constrain"};
  }

  DeviceArray choices_;
  backends::Executable choose_;
};

class DeviceProduct final : public Product {
 public:
  DeviceProduct(const forms::Form& form, const Assembler& assembler, const Dofs& rows,
                const Dofs& columns)
      : options_(options_for(assembler.options())),
        actions_(assembler.options().threads.count),
        has_identity_(rows == columns) {
    // A GPU scatters by atomics, so its items need no colours and keep the toolkit's order.
    const bool is_gpu = options_.mapping == backends::Mapping::gpu;
    for (const Part& part : parts_of(form, assembler, is_gpu ? nullptr : &rows)) {
      actions_.add(is_gpu ? plan_action_for_gpu(part, assembler, columns)
                          : plan_action(part, assembler, columns, part.lanes(assembler.options())),
                   rows, DeviceStore{options_});
    }
    const gem::DType dtype = assembler.options().scalar_type;
    if (!columns.constraints().empty()) mask_columns_.emplace(columns, false, dtype, options_);
    if (!rows.constraints().empty()) mask_rows_.emplace(rows, has_identity_, dtype, options_);
  }

  void apply(std::vector<Buffer> arrays, const Buffer& y, bool is_constrained) override {
    const Buffer given = arrays[Assembler::trial_slot];
    require_reachable(y);
    for (const Buffer& array : arrays) require_reachable(array);
    for (int slot = 0; slot < std::ssize(arrays); ++slot) {
      if (slot != Assembler::trial_slot && actions_.reads(slot)) {
        arrays[slot] = watched(slot, arrays[slot]);
      }
    }

    const DeviceArray& x = given.on_device ? DeviceArray::of(given) : own(uploaded, given);
    if (!given.on_device) x.write(given);
    const DeviceArray& result = y.on_device ? DeviceArray::of(y) : own(to_download, y);
    const DeviceArray& input = is_constrained && mask_columns_ ? own(masked, given) : x;
    const DeviceArray& sum = is_constrained && mask_rows_ ? own(unmasked, y) : result;
    if (&input != &x) (*mask_columns_)(x, x, input);
    arrays[Assembler::trial_slot] = input;
    sum.zero();
    actions_.add_to(sum, arrays);
    if (&sum != &result) (*mask_rows_)(sum, has_identity_ ? x : sum, result);
    if (!y.on_device) result.read(y);
  }

  std::size_t bytes() const override {
    std::size_t total = actions_.bytes();
    for (const auto& entry : arrays_) total += bytes_of(entry.second);
    return total;
  }

  std::string source() const override { return actions_.source(); }

 private:
  /// The keys of `arrays_` that are not slots.
  enum : int { uploaded = -1, masked = -2, unmasked = -3, to_download = -4 };

  void require_reachable(const Buffer& array) const {
    if (array.on_device && DeviceArray::of(array).accelerator() != options_.accelerator) {
      throw InputError("an array is on another accelerator than the operator's");
    }
  }

  /// An array on the device. The slot's mirror keeps what the stored values come from, on whichever
  /// side the array lies.
  const DeviceArray& watched(int slot, const Buffer& array) {
    if (!array.on_device) {
      const DeviceArray& mirror = own(slot, array);
      actions_.watch(slot, array, [&] { mirror.write(in_memory_order(array)); });
      return mirror;
    }
    const DeviceArray& resident = DeviceArray::of(array);
    if (!actions_.is_stored_from(slot)) return resident;
    if (!watch_) watch_.emplace(options_);
    if (const DeviceArray& mirror = own(slot, array); watch_->differ(resident, mirror)) {
      actions_.invalidate(slot);
      actions_.drop_copy(slot);
      watch_->copy(resident, mirror);
    }
    return resident;
  }

  const DeviceArray& own(int key, const Buffer& like) {
    return arrays_.try_emplace(key, *options_.accelerator, like.dtype, like.size()).first->second;
  }

  backends::Options options_;
  CompiledActions<DeviceKernel> actions_;
  bool has_identity_;
  std::optional<Mask> mask_columns_, mask_rows_;
  std::optional<DeviceWatch> watch_;
  std::map<int, DeviceArray> arrays_;
};

}  // namespace

std::unique_ptr<Product> product_on_device(const forms::Form& form, const Assembler& assembler,
                                           const Dofs& rows, const Dofs& columns) {
  return std::make_unique<DeviceProduct>(form, assembler, rows, columns);
}

}  // namespace gemcut::assembly
