// The kernels of a form's actions, which keep their stored values up to date.
#pragma once

#include <algorithm>

#include <gemcut/assembly/action.hpp>
#include <gemcut/assembly/threads.hpp>

namespace gemcut::assembly {

/// `Kernel` is MeshKernel or DeviceKernel.
template <class Kernel>
class CompiledActions {
 public:
  explicit CompiledActions(int threads) : threads_(threads) {}

  template <class Store>
  void add(Action&& action, const Dofs& rows, Store store) {
    auto& [program, split, lanes] = action;
    program.store(split.once);
    std::optional<Kernel> setup;
    if (!split.once.outputs.empty()) {
      setup.emplace(program, split.once, std::vector<gem::Program>{}, lanes, &store);
    }
    parts_.push_back({std::move(setup),
                      Kernel{program, split.each_run, program.add_to_vector(rows), lanes, &store}});
    bytes_ += store.bytes();
  }

  bool is_stored_from(int slot) const {
    return std::ranges::any_of(parts_,
                               [&](auto& part) { return part.setup && part.setup->reads(slot); });
  }

  bool reads(int slot) const {
    return is_stored_from(slot) ||
           std::ranges::any_of(parts_, [&](auto& part) { return part.product.reads(slot); });
  }

  /// What was computed from an array will be computed again.
  void invalidate(int slot) {
    for (auto& part : parts_) {
      part.is_stale = part.is_stale || (part.setup && part.setup->reads(slot));
    }
  }

  /// The next `watch` takes the array for changed.
  void drop_copy(int slot) { copies_.erase(slot); }

  /// Compares an array on the host with a copy of it. If it has changed, it is invalidated and
  /// `update` is called.
  template <class Update>
  void watch(int slot, const Buffer& array, Update update) {
    std::vector<std::byte>& old = copies_[slot];
    if (!old.empty() && equal(array, old.data(), threads_)) return;
    invalidate(slot);
    update();
    old.resize(bytes_of(array));
    copy(array, old.data(), threads_);
  }

  void add_to(const Buffer& y, std::span<const Buffer> arrays) {
    for (auto& part : parts_) {
      if (part.setup && part.is_stale) part.setup->run(arrays, nullptr, threads_);
      part.is_stale = false;
      part.product.run(arrays, y.data, threads_);
    }
  }

  std::size_t bytes() const {
    std::size_t total = bytes_;
    for (const auto& entry : copies_) total += entry.second.size();
    return total;
  }

  std::string source() const {
    std::string text;
    for (const auto& part : parts_) text += part.product.source();
    return text;
  }

 private:
  struct Kernels {
    std::optional<Kernel> setup;
    Kernel product;
    bool is_stale = true;
  };

  int threads_;
  std::vector<Kernels> parts_;
  std::map<int, std::vector<std::byte>> copies_;
  std::size_t bytes_ = 0;
};

}  // namespace gemcut::assembly
