// Einsums on arrays that exist already.
#include <algorithm>

#include <fmt/format.h>

#include <gemcut/backends/array/einsum_cache.hpp>
#include <gemcut/gem/array/einsum.hpp>
#include <gemcut/gem/scratch.hpp>

namespace gemcut::arrays {
namespace {

constexpr std::int64_t run_time = -1;
constexpr auto result_name = "result";

std::string operand_name(std::size_t k) { return "x" + std::to_string(k); }

/// All that a plan depends on, as bytes.
std::string key_of(std::string_view subscripts, std::span<const View> operands) {
  std::string key;
  key.reserve(256);
  const auto append = [&](const auto& items) {
    key.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0]));
  };
  append(std::array{operands.size()});
  for (const View& operand : operands) {
    append(std::array{char(operand.dtype), char(operand.axes().size())});
    append(operand.axes());
  }
  return key += subscripts;
}

/// The extents that a kernel is to have compiled in. Without a long axis, the result's first is
/// taken for a batch's; and so is any that has already had several other extents.
template <class Variants>
std::vector<std::int64_t> wanted_extents(const EinsumLayout& layout, const Variants& variants) {
  constexpr std::int64_t longest_compiled_in = 128;
  constexpr std::ptrdiff_t most_variants = 3;
  std::vector<std::int64_t> extents = layout.extents;
  std::ranges::replace_if(
      extents, [](std::int64_t extent) { return extent > longest_compiled_in; }, run_time);
  if (extents != layout.extents) return extents;
  if (layout.first_of_result) extents[*layout.first_of_result] = run_time;
  for (std::size_t label = 0; label < extents.size() && !variants.contains(extents); ++label) {
    const auto differs_only_there = [&](const auto& variant) {
      std::vector<std::int64_t> other = variant.first;
      other[label] = extents[label];
      return other == extents;
    };
    if (std::ranges::count_if(variants, differs_only_there) >= most_variants) {
      extents[label] = run_time;
    }
  }
  return extents;
}

}  // namespace

void EinsumPlan::run(std::span<const View> operands, void* result) const {
  View whole{result, layout_.result.dtype, true};
  if (kernel_ == nullptr) {
    std::fill_n(static_cast<char*>(result),
                std::size_t(layout_.result.size()) * size_of(whole.dtype), 0);
    return;
  }
  gem::Scratch scratch;
  std::pmr::vector<std::string> names{&scratch};
  std::pmr::vector<Argument> arguments{&scratch};
  names.reserve(operands.size());
  arguments.reserve(operands.size() + 1);
  for (const View& operand : operands) {
    const View& arranged = layout_.operands[names.size()];
    View& view =
        arguments.emplace_back(names.emplace_back(operand_name(names.size())), arranged).view;
    view.data = operand.data;
    view.on_device = operand.on_device;
  }
  for (const std::size_t label : layout_.subscripts.output) {
    whole.add_axis({layout_.extents[label], 0});
  }
  whole.make_dense(true);
  arguments.emplace_back(result_name, whole);
  (*kernel_)(arguments);
}

std::shared_ptr<const EinsumPlan> EinsumCache::plan(std::string_view subscripts,
                                                    std::span<const View> operands) {
  std::string key = key_of(subscripts, operands);
  std::unique_lock lock{mutex_};
  if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
  lock.unlock();
  EinsumLayout layout = lay_out_einsum(subscripts, operands);
  auto kernel = std::ranges::contains(layout.extents, 0) ? nullptr : kernel_for(layout);
  auto plan = std::make_shared<const EinsumPlan>(std::move(layout), std::move(kernel));
  lock.lock();
  // Each batch size has a plan, and they are quick to make again.
  constexpr std::size_t most_plans = 4096;
  if (plans_.size() >= most_plans) plans_.clear();
  return plans_[std::move(key)] = std::move(plan);
}

std::shared_ptr<const Kernel> EinsumCache::kernel_for(const EinsumLayout& layout) {
  const Subscripts& subscripts = layout.subscripts;
  std::string structure = fmt::format("{}", fmt::join(subscripts.output, " "));
  for (std::size_t k = 0; k < layout.operands.size(); ++k) {
    structure += fmt::format(", {} {}", name_of(layout.operands[k].dtype),
                             fmt::join(subscripts.operands[k], " "));
  }
  std::unique_lock lock{mutex_};
  Variants& variants = kernels_[structure];
  const std::vector<std::int64_t> extents = wanted_extents(layout, variants);
  if (const auto found = variants.find(extents); found != variants.end()) return found->second;
  lock.unlock();

  Arrays operands;
  for (const Labels& labels : subscripts.operands) {
    Shape shape;
    for (const std::size_t label : labels) {
      shape.push_back(extents[label] == run_time ? size(fmt::format("n{}", label))
                                                 : extents[label]);
    }
    operands.push_back(
        placeholder(operand_name(operands.size()), shape, layout.operands[operands.size()].dtype));
  }
  auto kernel = std::make_shared<const Kernel>(
      NamedArrays{{result_name, einsum(subscripts, operands)}}, options_);
  lock.lock();
  return variants[extents] = std::move(kernel);
}

std::size_t EinsumCache::kernel_count() const {
  const std::lock_guard lock{mutex_};
  std::size_t count = 0;
  for (const auto& entry : kernels_) count += entry.second.size();
  return count;
}

}  // namespace gemcut::arrays
