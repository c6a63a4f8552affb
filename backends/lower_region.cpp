// The lowering of loops that leave the calling thread, for OpenMP's threads or for a device.
#include <algorithm>

#include <gemcut/backends/lower_kernel.hpp>

namespace gemcut::backends {
namespace {

using namespace coffee;
using impero::Loop;

/// Compilers warn of a directive that they are not asked to follow.
Statement with_openmp(Pragma pragma) { return IfDef{Name{"_OPENMP"}, {std::move(pragma)}}; }

void add_unless_empty(Pragma& pragma, const Clause& clause) {
  if (!clause.arguments.empty()) pragma.clauses.push_back(clause);
}

}  // namespace

KernelLowering::Region KernelLowering::capture(const Loop& loop) {
  Uses outside = std::exchange(bindings_.used, {});
  const Statements body = lower(loop.body);
  gem::ExprSet own = impero::allocated_in(loop.body);
  own.insert(loop.index);
  impero::for_each<Loop>(loop.body, [&](const Loop& inner) { own.insert(inner.index); });
  Region region;
  // The list grows, since a view uses its home and its extents.
  for (std::size_t k = 0; k < bindings_.used.in_order.size(); ++k) {
    const gem::Expr used = bindings_.used.in_order[k];
    if (own.contains(used)) continue;
    if (const auto found = allocations_.find(used);
        found != allocations_.end() && found->second->home) {
      region.body.push_back(declare_view(used));
      continue;
    }
    outside.add(used);
    if (used.op() != gem::Op::literal) region.captured.push_back(used);
  }
  region.body.append_range(body);
  bindings_.used = std::move(outside);
  return region;
}

/// The loop becomes a function of a stretch of its iterations. A small call then goes nowhere near
/// OpenMP, the pointers stay `restrict`, and any number of threads run the same instructions.
Statement KernelLowering::lower_threaded(const Loop& loop) {
  const auto integer = [&](const Name& name) { return file_.type(gem::DType::int64, name.text); };
  const Name first = local("first");
  const Name end = local("end");
  auto [body, captured] = capture(loop);
  std::vector<Declarator> parameters;
  std::vector<Expr> arguments;
  for (const gem::Expr& variable : captured) {
    parameters.push_back(declare_parameter(variable));
    arguments.emplace_back(Name{parameters.back().name});
  }
  parameters.insert(parameters.end(), {integer(first), integer(end)});
  const std::string& function = thread_functions_.at(&loop);
  Declarator head = Static{FunctionDeclaration{Value{"void", function}, std::move(parameters)}};
  if (file_.has_extensions()) head = Attributed{head, Name{"noinline"}};
  file_.define(Module{{Line{}, FunctionBody{head, {count(loop, first, end, std::move(body))}}}});

  const auto call = [&](const Expr& from, const Expr& to) {
    Call result{function, arguments};
    result.arguments.insert(result.arguments.end(), {from, to});
    return result;
  };
  const Name team = local("team");
  const Name share = local("share");
  const Expr extent = scalar(loop.index.extent());
  Expr size = file_.call(SupportFunction::team_size, {scalar(kernel_.parameters.back().variable)});
  if (!loop.threaded_if->number()) size = Ternary{scalar(*loop.threaded_if), size, 1};
  const For shares{
      {integer(share), 0},
      share < team,
      Unary{Prefix::increment, share},
      run_share(loop, captured, call(extent * share / team, extent * (share + 1) / team))};
  const Pragma in_parallel{"omp parallel for", {{"num_threads", {team}}}};
  return Block{{Initializer{Const{Value{"int", team.text}}, size},
                If{team > 1, {with_openmp(in_parallel), shares}, {call(0, extent)}}}};
}

/// A thread allocates and frees its slices. If it cannot get them, it waits its turn at the
/// kernel's own buffers, so that no kernel fails half way.
Statements KernelLowering::run_share(const Loop& loop, const gem::Exprs& captured,
                                     const Call& call) {
  if (loop.slices.empty()) return {call};
  Statements before;
  Statements after;
  Call with_own = call;
  std::optional<Expr> has_all;
  for (const gem::Expr& buffer : loop.slices) {
    const Name own = local("own_" + bind(buffer));
    before.emplace_back(
        Initializer{Pointer{file_.type(buffer.dtype(), own.text)}, allocate(buffer, false)});
    after.emplace_back(file_.call(SupportFunction::release, {own}));
    with_own.arguments.at(std::size_t(std::ranges::find(captured, buffer) - captured.begin())) =
        own;
    has_all = has_all ? *has_all && own : own;
  }
  before.emplace_back(If{*has_all, {with_own}, {with_openmp({"omp critical (gemcut)"}), call}});
  before.append_range(after);
  return before;
}

Expr KernelLowering::section(const impero::Transfer& transfer) {
  return Section{name(transfer.array), scalar(transfer.first), scalar(transfer.count)};
}

/// Each section is named again, because a pointer that lies before its section finds no mapping.
Statement KernelLowering::lower_offloaded(const Loop& loop) {
  const Directives& directives = *file_.dialect().directives;
  auto [body, captured] = capture(loop);
  Clause present = directives.present;
  Clause on_device = directives.device_pointer;
  for (const gem::Expr& variable : captured) {
    if (const auto mapped = transfers_.find(variable); mapped != transfers_.end()) {
      present.arguments.push_back(section(*mapped->second));
    } else if (!variable.is_scalar()) {
      on_device.arguments.push_back(name(variable));
    }
  }
  Pragma pragma{directives.parallel_loop};
  add_unless_empty(pragma, present);
  add_unless_empty(pragma, on_device);
  return Module{{pragma, count(loop, 0, scalar(loop.index.extent()), std::move(body))}};
}

Statements KernelLowering::in_data_region(Statements work) {
  if (!file_.dialect().directives) return work;
  auto clauses = file_.dialect().directives->transfer;
  for (const gem::Expr& used : gem::Exprs{bindings_.used.in_order}) {
    if (used.op() == gem::Op::literal) clauses[1][0].arguments.push_back(name(used));
  }
  for (const impero::Transfer& transfer : kernel_.transfers) {
    clauses.at(transfer.to_device ? 1 : 0)
        .at(transfer.to_host ? 1 : 0)
        .arguments.push_back(section(transfer));
  }
  Pragma pragma{file_.dialect().directives->data_region};
  for (const auto& pair : clauses) {
    for (const Clause& clause : pair) add_unless_empty(pragma, clause);
  }
  return pragma.clauses.empty() ? work : Statements{pragma, Block{std::move(work)}};
}

}  // namespace gemcut::backends
