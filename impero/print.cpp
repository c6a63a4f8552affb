// The loop tree as text, for people.
#include <array>

#include <fmt/core.h>

#include <gemcut/gem/print.hpp>
#include <gemcut/impero/device/listing.hpp>
#include <gemcut/impero/print.hpp>

namespace gemcut::impero {
namespace {

class TreePrinter {
 public:
  std::string print(const Kernel& kernel) {
    constexpr std::array intents{"size", "in", "out", "in_out", "scratch", "threads"};
    text_ = fmt::format("kernel {}:\n", kernel.name);
    for (const auto& [variable, intent] : kernel.parameters) {
      line(fmt::format("{} {}", intents.at(static_cast<std::size_t>(intent)), declared(variable)));
    }
    for (const auto& [size, value] : kernel.derived_sizes) {
      line(fmt::format("{} = {}", printer_.print(size), printer_.print(value)));
    }
    for (const auto& [array, flat, strides] : kernel.macros) {
      line(fmt::format("macro {} with strides {}", declared(array), gem::to_string(strides)));
    }
    for (const auto& [array, first, count, to_device, to_host] : kernel.transfers) {
      line(fmt::format("map {} rows of {} from {}{}{}", printer_.print(count),
                       printer_.print(array), printer_.print(first), to_device ? ", sent" : "",
                       to_host ? ", fetched" : ""));
    }
    print(kernel.body);
    return text_;
  }

  void operator()(const Store& store) {
    const std::string lanes = store.lanes ? fmt::format("  in {} lanes, {}", store.lanes->width,
                                                        range(store.lanes->index))
                                          : "";
    const std::string target = printer_.print(store.target);
    constexpr std::array signs{"=", "+=", "+=", "="};
    constexpr std::array notes{"", "", "  atomically", ", streamed"};
    line(fmt::format("{} {} {}{}{}", target, signs.at(std::size_t(store.mode)),
                     printer_.print(store.value), lanes, notes.at(std::size_t(store.mode))));
  }

  void operator()(const Allocate& allocate) {
    if (allocate.array.is_scalar()) return;
    std::string notes = allocate.padded ? " padded" : "";
    if (allocate.space == Allocate::Space::heap) notes += " on the heap";
    if (allocate.space == Allocate::Space::device) notes += " on the device";
    if (allocate.space == Allocate::Space::local) notes += " in local memory";
    if (allocate.home) notes += " at " + printer_.print(*allocate.home);
    line(fmt::format("allocate {}{}", declared(allocate.array), notes));
  }

  void operator()(const Prefetch& hint) { line("prefetch " + printer_.print(hint.entry)); }

  void operator()(const Comment& comment) { line("# " + comment.text); }

  void operator()(const Barrier& barrier) {
    line(barrier.scope == Barrier::Scope::local ? "local barrier" : "global barrier");
  }

  void operator()(const Loop& loop) {
    line(fmt::format("for {}:", head(loop)));
    ++depth_;
    print(loop.body);
    --depth_;
  }

  std::string print(const Listing& listing) {
    using Kind = Listing::Kind;
    depth_ = 0;
    for (const Listing::Entry& entry : listing.entries()) {
      const auto* loop = std::get_if<Loop>(entry.statement);
      if (entry.kind == Kind::leave_loop || entry.kind == Kind::return_from_kernel) --depth_;
      if (entry.kind == Kind::call_kernel) line("call " + listing.name_of(*loop));
      if (entry.kind == Kind::return_from_kernel) line("return from " + listing.name_of(*loop));
      if (entry.kind == Kind::enter_loop) line("enter " + head(*loop));
      if (entry.kind == Kind::leave_loop) line("leave " + printer_.name(loop->index));
      if (loop == nullptr) std::visit(*this, *entry.statement);
      if (entry.kind == Kind::enter_loop || entry.kind == Kind::call_kernel) ++depth_;
    }
    return text_;
  }

 private:
  std::string head(const Loop& loop) {
    std::string notes = loop.role == Loop::Role::work_item ? " as work-items" : "";
    if (loop.role == Loop::Role::vector) notes = fmt::format(" in {} lanes", loop.lanes);
    if (loop.role == Loop::Role::group) notes = " as groups";
    if (loop.role == Loop::Role::unrolled) notes = " unrolled";
    if (loop.group_size > 1) notes += fmt::format(", {} work-items to a group", loop.group_size);
    if (loop.threaded_if) notes = " on threads if " + printer_.print(*loop.threaded_if);
    for (const Expr& slice : loop.slices) notes += ", each with its " + printer_.print(slice);
    if (loop.counter == gem::DType::int32) notes += " in 32 bits";
    if (loop.jam > 1) notes += fmt::format(", {} at a time", loop.jam);
    return range(loop.index) + notes;
  }

  void print(const Block& block) {
    for (const Statement& statement : block) std::visit(*this, statement);
  }

  void line(const std::string& content) { text_.append(2 * depth_, ' ') += content + '\n'; }

  std::string range(const Index& index) {
    return fmt::format("{} < {}", printer_.name(index), printer_.print(index.extent()));
  }

  std::string declared(const Expr& variable) {
    return fmt::format("{}: {}{}", printer_.print(variable), name_of(variable.dtype()),
                       gem::to_string(variable.shape()));
  }

  gem::Printer printer_;
  std::string text_;
  std::size_t depth_ = 1;
};

}  // namespace

std::string to_string(const Kernel& kernel) { return TreePrinter{}.print(kernel); }

std::string to_string(const Listing& listing) { return TreePrinter{}.print(listing); }

}  // namespace gemcut::impero
