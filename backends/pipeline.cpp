// The passes from a program to a loop tree that is ready to be written as C.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <gemcut/backends/limits.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/backends/stages.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/passes/bessel.hpp>
#include <gemcut/gem/passes/cancel_deltas.hpp>
#include <gemcut/gem/passes/expand_powers.hpp>
#include <gemcut/gem/passes/low_rank.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/passes/outline_functions.hpp>
#include <gemcut/gem/passes/place_intermediates.hpp>
#include <gemcut/gem/passes/preevaluate.hpp>
#include <gemcut/gem/passes/share_sweeps.hpp>
#include <gemcut/gem/passes/share_transposes.hpp>
#include <gemcut/gem/passes/split_complex.hpp>
#include <gemcut/gem/passes/tile_sums.hpp>
#include <gemcut/gem/passes/unroll_short_sums.hpp>
#include <gemcut/gem/passes/unroll_tables.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero.hpp>
#include <gemcut/impero/device/device_memory.hpp>
#include <gemcut/impero/device/forward_copies.hpp>
#include <gemcut/impero/device/local_layout.hpp>
#include <gemcut/impero/device/mark_unrolled.hpp>
#include <gemcut/impero/device/runs.hpp>
#include <gemcut/impero/device/split_reductions.hpp>
#include <gemcut/impero/device/sub_kernels.hpp>
#include <gemcut/impero/device/work_groups.hpp>
#include <gemcut/impero/loops/block_products.hpp>
#include <gemcut/impero/loops/join.hpp>
#include <gemcut/impero/loops/merge_outer_loops.hpp>
#include <gemcut/impero/loops/split_loops.hpp>
#include <gemcut/impero/memory/prefetch_items.hpp>
#include <gemcut/impero/memory/promote_arrays.hpp>
#include <gemcut/impero/memory/stream_outputs.hpp>
#include <gemcut/impero/vector/add_lanes.hpp>
#include <gemcut/impero/vector/batch_in_lanes.hpp>
#include <gemcut/impero/vector/stage_items.hpp>

namespace gemcut::backends {

namespace {

/// A helper function is passed no memory for temporaries of run-time size.
bool needs_no_scratch(const gem::Program& helper) {
  return run_passes(helper, {}).parameters.size() == helper.parameters.size();
}

/// Only array programs have intermediates. Elsewhere than on the host, no helper is a function.
void lower_arrays(Stages& s, const Options& options) {
  impero::prove_in_bounds(s.program);
  s.record("place_intermediates", gem::place_intermediates(s.program));
  if (options.device != Device::host) return;
  s.record("expand_powers", gem::expand_powers(s.program));
  s.record("split_complex", gem::split_complex(s.program));
  s.record("outline_functions", gem::outline_functions(s.program, needs_no_scratch));
}

void simplify(Stages& s, const gem::CostModel& costs) {
  require_within_limits(s.program);
  s.record("expand_powers", gem::expand_powers(s.program));
  s.record("split_complex", gem::split_complex(s.program));
  s.record("expand_bessel", gem::expand_bessel(s.program));
  s.offer("preevaluate", gem::preevaluate(s.program, costs));
  s.record("cancel_deltas", gem::cancel_deltas(s.program));
  s.record("share_transposes", gem::share_transposes(s.program, costs));
  s.offer("compress_low_rank", gem::compress_low_rank(s.program, costs));
}

bool is_for_a_gpu(const Options& options) {
  return is_accelerator(options.device) && options.mapping == Mapping::gpu;
}

bool is_for_a_cpu(const Options& options) {
  return is_accelerator(options.device) ? options.mapping == Mapping::cpu
                                        : options.device == Device::host;
}

/// Whether the passes for long loops on a processor apply. They need flat parameters.
bool has_long_loops(const gem::Program& program, const Options& options) {
  const auto is_sized = [](const gem::Expr& array) { return !gem::constant_size(array.shape()); };
  return is_for_a_cpu(options) && !options.linearisation.flatten && !options.linearisation.macros &&
         std::ranges::any_of(program.outputs, is_sized, &gem::Output::variable);
}

void order(Stages& s) {
  if (s.offer("order_contractions", gem::order_contractions(s.program))) return;
  s.record("order_contractions", gem::order_contractions(s.program, gem::Tables::left_apart));
}

void schedule(Stages& s, const impero::Target& target, const Options& options) {
  const bool is_long = has_long_loops(s.program, options);
  order(s);
  if (is_long || is_for_a_gpu(options)) {
    s.offer("unroll_sparse_tables", gem::unroll_sparse_tables(s.program));
  }
  s.offer("unroll_short_sums", gem::unroll_short_sums(s.program));
  require_within_limits(s.program);
  if (is_for_a_gpu(options)) return s.record("schedule", impero::schedule(s.program, false));
  s.record("schedule", impero::schedule(s.program, options.accumulate_into_outputs));
  s.record("split_loops", impero::split_loops(s.take()));
  s.record("linearise_constant_shapes",
           impero::linearise_constant_shapes(s.take(), options.linearisation));
  if (is_long) s.record("merge_outer_loops", impero::merge_outer_loops(s.take()));
  if (is_long) s.record("merge_item_axes", impero::merge_item_axes(s.take()));
  s.record("collapse_loops", impero::collapse_loops(s.take()));
  if (is_for_a_cpu(options)) {
    s.record("block_products", impero::block_products(s.take(), target));
  }
  if (is_long) s.record("stage_items", impero::stage_items(s.take(), target));
  s.record("vectorise", impero::vectorise(s.take(), target));
  s.record("register_tile", impero::register_tile(s.take(), target));
  s.record("unroll_and_jam", impero::unroll_and_jam(s.take()));
  s.record("add_lanes", impero::add_lanes(s.take()));
}

/// Where the lanes will hold items, each item's code is scalar.
void schedule_for_lanes(Stages& s, const Options& options) {
  order(s);
  s.offer("unroll_tables", gem::unroll_tables(s.program));
  s.record("share_sweeps", gem::share_sweeps(s.program));
  s.offer("unroll_short_sums", gem::unroll_short_sums(s.program));
  require_within_limits(s.program);
  s.record("schedule", impero::schedule(s.program, false));
  if (is_for_a_gpu(options)) return;
  s.record("linearise_constant_shapes", impero::linearise_constant_shapes(s.take()));
}

void put_in_lanes(Stages& s, const ItemLoop& loop, const impero::Target& target) {
  s.record("promote_arrays", impero::promote_arrays(s.take()));
  s.record("register_tile", impero::register_tile(s.take(), target));
  s.record("unroll_and_jam", impero::unroll_and_jam(s.take()));
  s.record("batch", impero::batch(s.take(), loop.batch, impero::Loop::Role::serial));
  s.record("batch_in_lanes",
           impero::batch_in_lanes(s.take(), loop.lanes, loop.interleaved, loop.padded));
}

void finish(Stages& s, const std::optional<impero::Batch>& batch) {
  s.record("legalise_vectors", impero::legalise_vectors(s.take()));
  s.record("shift_loads", impero::shift_loads(s.take()));
  s.record("remove_unused", impero::remove_unused(s.take()));
  if (batch) s.record("batch", impero::batch(s.take(), *batch, impero::Loop::Role::serial));
}

impero::GroupLimits group_limits(const DeviceLimits& limits, const Options& options) {
  return {limits.group_size, limits.local_bytes,
          options.placement.stack_bytes.value_or(offload_target.stack_bytes)};
}

void map_to_groups(Stages& s, const std::optional<impero::Batch>& batch,
                   const impero::Interleaving& interleaving, const DeviceLimits& limits,
                   const Options& options) {
  const WorkGroups& choice = options.work_groups;
  s.record("forward_copies", impero::forward_copies(s.take()));
  s.record("remove_unused", impero::remove_unused(s.take()));
  if (batch) s.record("batch", impero::batch(s.take(), *batch, impero::Loop::Role::serial));
  s.record("split_reductions", impero::split_reductions(s.take(), choice));
  s.record("split_into_sub_kernels", impero::split_into_sub_kernels(s.take(), choice));
  s.record("form_work_groups",
           impero::form_work_groups(s.take(), group_limits(limits, options), choice, interleaving));
}

void map_to_gpu_memory(Stages& s, const impero::Interleaving& interleaving,
                       const DeviceLimits& limits, const Options& options) {
  s.record("place_in_groups", impero::place_in_groups(s.take(), group_limits(limits, options),
                                                      options.placement.reuse));
  s.record("insert_barriers", impero::insert_barriers(s.take()));
  s.record("lay_out_local_arrays", impero::lay_out_local_arrays(s.take()));
  s.record("interleave", impero::interleave(s.take(), interleaving));
  // The private arrays are within their budget by now.
  const impero::Target target{.stack_bytes = std::numeric_limits<std::int64_t>::max(),
                              .is_full_c = false};
  s.record("place_temporaries",
           impero::place_temporaries(s.take(), target,
                                     {options.placement.overflow, {}, options.placement.reuse}));
  s.record("linearise", impero::linearise(s.take(), target, options.linearisation));
  if (options.linearisation.narrow.value_or(true)) {
    s.record("narrow_counters", impero::narrow_counters(s.take()));
  }
  s.record("mark_unrolled", impero::mark_unrolled(s.take()));
}

/// The items of the loop take turns at what they share within each run, and never across runs.
void split_items_into_runs(Stages& s, const ItemLoop& loop) {
  if (loop.independent_run % loop.lanes != 0) {
    throw InputError(
        fmt::format("runs of {} items do not fill {} lanes", loop.independent_run, loop.lanes));
  }
  std::get<impero::Loop>(s.kernel.body.back()).role = impero::Loop::Role::work_item;
  s.record("split_into_runs", impero::split_into_runs(s.take(), loop.independent_run / loop.lanes));
}

void map_to_memory(Stages& s, const impero::Target& target, const Options& options) {
  const bool on_host = options.device == Device::host;
  if (on_host && options.threads.count != 1) {
    s.record("mark_threads", impero::mark_threads(s.take(), options.threads.least_work));
  }
  if (on_host && target.vector_bytes > 0) {
    s.record("block_rows", impero::block_rows(s.take(), target));
  }
  if (target.offloads) s.record("split_into_regions", impero::split_into_regions(s.take()));
  s.record("place_temporaries", impero::place_temporaries(s.take(), target, options.placement));
  if (target.offloads) {
    s.record("plan_transfers", impero::plan_transfers(s.take()));
    impero::check_transfers(s.kernel);
  }
  s.record("linearise", impero::linearise(s.take(), target, options.linearisation));
  if (options.linearisation.narrow.value_or(!on_host)) {
    s.record("narrow_counters", impero::narrow_counters(s.take()));
  }
  if (on_host) s.record("stream_outputs", impero::stream_outputs(s.take()));
}

/// Schedules with ever smaller tiles of the busiest sum, for as long as that shrinks a stack that
/// is over its budget.
Stages schedule_within_budget(const Stages& simplified, const impero::Target& target,
                              const Options& options) {
  Stages best = simplified;
  schedule(best, target, options);
  double bytes = impero::stack_bytes(best.kernel.body);
  const auto index =
      bytes > double(target.stack_bytes) ? gem::busiest_sum(simplified.program) : std::nullopt;
  const std::int64_t extent = index ? *index->extent().as_integer() : 1;
  for (std::int64_t size = extent; size > 1 && bytes > double(target.stack_bytes);) {
    constexpr double margin = 0.75;
    size = gem::tile_size_for(extent, margin * double(size) * double(target.stack_bytes) / bytes);
    Stages tiled = simplified;
    tiled.record("tile_sums", gem::tile_sums(tiled.program, *index, size));
    schedule(tiled, target, options);
    if (impero::stack_bytes(tiled.kernel.body) >= bytes) break;
    best = std::move(tiled);
    bytes = impero::stack_bytes(best.kernel.body);
  }
  return best;
}

Stages scheduled(gem::Program program, const impero::Target& target, const Options& options) {
  program.parameters = gem::parameters_of(program);  // Even those that the passes fold away.
  Stages stages{options.observer != nullptr};
  stages.record("input", std::move(program));
  if (gem::has_intermediates(stages.program)) lower_arrays(stages, options);
  simplify(stages, cost_model_for(target));
  return schedule_within_budget(stages, target, options);
}

Stages scheduled(const ItemLoop& loop, const impero::Target& target, const Options& options) {
  Stages stages{options.observer != nullptr};
  std::vector<impero::Kernel> kernels;
  for (gem::Program program : loop.stages) {
    program.parameters = gem::parameters_of(program);
    stages.record("input", std::move(program));
    simplify(stages, cost_model_for(target, loop.lanes));
    if (loop.lanes > 1) {
      schedule_for_lanes(stages, options);
    } else {
      stages = schedule_within_budget(stages, target, options);
    }
    kernels.push_back(stages.take());
  }
  stages.record("join", impero::join(loop.name, std::move(kernels), loop.parameters));
  return stages;
}

/// An item's temporaries should fit in a group's local memory.
impero::Target gpu_target(const DeviceLimits& limits) {
  return {.stack_bytes = limits.local_bytes, .is_full_c = false};
}

}  // namespace

impero::Kernel run_passes(gem::Program program, const impero::Target& target,
                          const Options& options, const std::optional<impero::Batch>& batch) {
  Stages stages = scheduled(std::move(program), target, options);
  finish(stages, batch);
  if (target.vector_bytes > 0 && !batch && has_long_loops(stages.program, options)) {
    stages.record("prefetch_records", impero::prefetch_records(stages.take()));
  }
  if (is_accelerator(options.device)) {
    stages.record("split_into_regions", impero::split_into_regions(stages.take()));
    stages.record("split_into_runs", impero::split_into_runs(stages.take()));
  }
  map_to_memory(stages, target, options);
  return reported(stages, options);
}

impero::Kernel run_passes(const ItemLoop& loop, const impero::Target& target,
                          const Options& options) {
  Stages stages = scheduled(loop, target, options);
  if (loop.lanes > 1) put_in_lanes(stages, loop, target);
  finish(stages, loop.lanes > 1 ? std::nullopt : std::optional{loop.batch});
  if (loop.padded && target.vector_bytes > 0) {
    static_assert(impero::prefetch_reach <= item_padding);
    stages.record("prefetch_items",
                  impero::prefetch_items(stages.take(), loop.lanes, loop.batch.shared));
  }
  if (is_accelerator(options.device)) split_items_into_runs(stages, loop);
  map_to_memory(stages, target, options);
  return reported(stages, options);
}

impero::Kernel run_gpu_passes(gem::Program program, const std::optional<impero::Batch>& batch,
                              const DeviceLimits& limits, const Options& options) {
  Stages stages = scheduled(std::move(program), gpu_target(limits), options);
  map_to_groups(stages, batch, {}, limits, options);
  map_to_gpu_memory(stages, {}, limits, options);
  return reported(stages, options);
}

impero::Kernel run_gpu_passes(const ItemLoop& loop, const DeviceLimits& limits,
                              const Options& options) {
  const impero::Interleaving interleaving{loop.interleaved, loop.lanes};
  Stages stages = scheduled(loop, gpu_target(limits), options);
  map_to_groups(stages, loop.batch, interleaving, limits, options);
  map_to_gpu_memory(stages, interleaving, limits, options);
  return reported(stages, options);
}

impero::Kernel run_gpu_passes(impero::Kernel tagged, const DeviceLimits& limits,
                              const Options& options) {
  Stages stages{options.observer != nullptr};
  stages.record("input", std::move(tagged));
  map_to_gpu_memory(stages, {}, limits, options);
  return reported(stages, options);
}

gem::Program optimise(gem::Program program, const impero::Target& target, int lanes) {
  Stages stages{false};
  stages.program = std::move(program);
  simplify(stages, cost_model_for(target, lanes));
  order(stages);
  return stages.program;
}

gem::CostModel cost_model_for(const impero::Target& target, int lanes) {
  return {lanes > 1 ? 0 : target.vector_bytes, target.level1_bytes, target.level2_bytes};
}

}  // namespace gemcut::backends
