// Moves records between their array and a copy with an item in each lane, by shuffles.
#include <algorithm>

#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/ragged.hpp>
#include <gemcut/impero/vector/shuffles.hpp>
#include <gemcut/impero/vector/transpose_records.hpp>

namespace gemcut::impero {
namespace {

class Mover {
 public:
  Mover(const Group& group, Kernel& kernel)
      : first_(group.first), count_(group.count), lanes_(group.lanes), kernel_(kernel) {}

  Block transfer(const Transposes& arrays, bool inwards) {
    Block whole;
    Block partial;
    const Index lane =
        inwards ? Index{lanes_.width, "l"} : tile_index(lanes_.width, count_ - first_, "l");
    for (const auto& [array, staged] : arrays) {
      if (!(inwards ? staged.is_read : staged.is_written)) continue;
      append(whole, whole_group(array, staged.copy, inwards));
      const Index field{*record_size(array), "m"};
      const Expr own =
          entry(array, inwards ? gem::minimum(first_ + lane, count_ - 1) : first_ + lane,
                array.shape().size() == 1 ? Expr{0} : field);
      const Expr copied = staged.copy(field, lane);
      append(partial,
             nested_in({lane, field}, {inwards ? Store{copied, own} : Store{own, copied}}));
    }
    const Expr is_whole = first_ + lanes_.width <= count_;
    return {only_if(is_whole, std::move(whole)),
            only_if(gem::logical_not(is_whole), std::move(partial))};
  }

 private:
  static Expr entry(const Expr& array, const Expr& item, const Expr& field) {
    return gem::indexed(array,
                        array.shape().size() == 1 ? Exprs{item + field} : Exprs{item, field});
  }

  /// Moves whole vectors between their places in the array and in its copy. `skipped` fields at the
  /// start are there already.
  Block shuffled(const Exprs& records, const Exprs& fields, bool inwards, std::size_t skipped = 0) {
    Block block;
    Shuffler shuffler{kernel_, block, lanes_};
    const Exprs values = inwards ? shuffler.split_fields(records) : shuffler.join_fields(fields);
    // Each store follows straight on from the statement that makes its value.
    for (std::size_t k = inwards ? skipped : 0; k < values.size(); ++k) {
      const auto made = std::ranges::find_if(block, [&](const Statement& statement) {
        const auto* store = std::get_if<Store>(&statement);
        return store != nullptr && store->target == values[k];
      });
      block.insert(made + 1,
                   Store{inwards ? fields[k] : records[k], values[k], Store::Mode::assign, lanes_});
    }
    return block;
  }

  Block whole_group(const Expr& array, const Expr& copy, bool inwards) {
    constexpr std::int64_t most_written_out = 32;
    const std::int64_t size = *record_size(array);
    const std::int64_t width = lanes_.width;
    // Short records are taken as one run of vectors, and long ones in squares.
    const bool as_one_run = size <= most_written_out && size % width != 0;
    const auto part = [&](const Expr& start, std::size_t skipped) {
      Exprs records;
      Exprs fields;
      for (std::int64_t k = 0; k < (as_one_run ? size : width); ++k) {
        records.push_back(as_one_run ? entry(array, first_, Expr{k * width} + lanes_.index)
                                     : entry(array, first_ + k, start + lanes_.index));
        fields.push_back(copy(start + k, lanes_.index));
      }
      return shuffled(records, fields, inwards, skipped);
    };
    if (as_one_run) return part(0, 0);
    const Index square{size / width, "m"};
    Block block{Loop{square, part(Expr{square} * width, 0)}};
    if (size % width != 0) append(block, part(size - width, width - size % width));
    return block;
  }

  Expr first_;
  Expr count_;
  Lanes lanes_;
  Kernel& kernel_;
};

}  // namespace

std::optional<std::int64_t> record_size(const Expr& array) {
  if (array.is_scalar() || array.shape().front().number()) return std::nullopt;
  return gem::constant_size({array.shape().begin() + 1, array.shape().end()});
}

Block with_transposed_records(Block work, const Transposes& arrays, const Group& group,
                              Kernel& kernel) {
  if (arrays.empty()) return work;
  Mover mover{group, kernel};
  Block body;
  for (const auto& entry : arrays) body.emplace_back(Allocate{entry.second.copy});
  append(body, mover.transfer(arrays, true));
  append(body, std::move(work));
  append(body, mover.transfer(arrays, false));
  return body;
}

}  // namespace gemcut::impero
