// Einsums on arrays that exist already, with the kernels that they have needed so far.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include <gemcut/backends/array/einsum_layout.hpp>
#include <gemcut/backends/array/kernel.hpp>

namespace gemcut::arrays {

/// How to compute one einsum, for operands of certain dtypes, extents and strides.
class EinsumPlan {
 public:
  EinsumPlan(EinsumLayout layout, std::shared_ptr<const Kernel> kernel)
      : layout_(std::move(layout)), kernel_(std::move(kernel)) {}

  /// The dtype, the extents and the strides of the result, which is dense. It has no data.
  const View& result() const { return layout_.result; }

  void run(std::span<const View> operands, void* result) const;

 private:
  EinsumLayout layout_;
  std::shared_ptr<const Kernel> kernel_;  ///< Null where an axis is empty.
};

/// Short axes are compiled in. Long ones, and the batch's, are run-time sizes, so one kernel serves
/// every batch. Any number of threads may use one cache.
class EinsumCache {
 public:
  explicit EinsumCache(backends::Options options = default_options())
      : options_(std::move(options)) {}

  /// The data of the operands is not read.
  std::shared_ptr<const EinsumPlan> plan(std::string_view subscripts,
                                         std::span<const View> operands);

  std::size_t kernel_count() const;

 private:
  /// By the extent of each label, with -1 for a run-time size.
  using Variants = std::map<std::vector<std::int64_t>, std::shared_ptr<const Kernel>>;

  std::shared_ptr<const Kernel> kernel_for(const EinsumLayout& layout);

  backends::Options options_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const EinsumPlan>> plans_;
  std::map<std::string, Variants> kernels_;
};

}  // namespace gemcut::arrays
