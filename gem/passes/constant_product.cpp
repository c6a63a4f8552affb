// A constant matrix times a vector of expressions, in few operations.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <gemcut/gem/passes/constant_product.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {
namespace {

using Row = std::vector<double>;

/// A weighted sum of inputs.
struct WeightedSum {
  Expr value() const { return sum_of(products, dtype); }
  void add(double weight, const Expr& input) {
    if (weight != 0) products.push_back(literal(weight, dtype) * input);
  }

  DType dtype;
  Exprs products{};
};

class Multiplier {
 public:
  Multiplier(const std::vector<double>& matrix, const Exprs& vector)
      : vector_(vector), dtype_(vector.front().dtype()) {
    for (auto row = matrix.begin(); row != matrix.end(); row += std::ssize(vector)) {
      rows_.emplace_back(row, row + std::ssize(vector));
    }
    for (const double entry : matrix) {
      largest_ = std::max(largest_, std::abs(entry));
      if (entry != 0) smallest_ = std::min(smallest_, std::abs(entry));
    }
  }

  Exprs run() const {
    Exprs plain;
    std::size_t operations = 0;
    for (const Row& row : rows_) {
      WeightedSum sum{dtype_};
      for (std::size_t k = 0; k < row.size(); ++k) sum.add(row[k], vector_[k]);
      plain.push_back(sum.value());
      operations += sum.products.size();
    }
    // The split's errors are relative to the largest entry, and would swamp much smaller ones.
    constexpr double widest_range = 1e4;
    return largest_ / smallest_ < widest_range ? split(operations).value_or(plain) : plain;
  }

 private:
  /// Entry `first` of the vector, and entry `second` times `sign`, trade places in the mirror.
  struct Pair {
    std::size_t first, second;
    double sign;
  };

  /// Tables are computed in double precision, with errors relative to their largest entry.
  bool is_close(double a, double b) const {
    return std::abs(a - b) <= 64 * std::numeric_limits<double>::epsilon() * largest_;
  }

  /// For each row, one with the same magnitudes in any order, or else itself.
  std::vector<std::size_t> mirror_rows() const {
    std::vector<Row> magnitudes = rows_;
    for (Row& row : magnitudes) {
      for (double& entry : row) entry = std::abs(entry);
      std::ranges::sort(row);
    }
    std::vector<std::size_t> mirror(rows_.size());
    std::ranges::iota(mirror, 0);
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      for (std::size_t other = r + 1; other < rows_.size() && mirror[r] == r; ++other) {
        const auto close = [&](double a, double b) { return is_close(a, b); };
        if (mirror[other] == other && std::ranges::equal(magnitudes[r], magnitudes[other], close)) {
          std::swap(mirror[r], mirror[other]);
        }
      }
    }
    return mirror;
  }

  bool reflects(const Pair& pair, const std::vector<std::size_t>& mirror) const {
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      if (!is_close(pair.sign * rows_[r][pair.first], rows_[mirror[r]][pair.second])) return false;
    }
    return true;
  }

  std::optional<std::vector<Pair>> mirror_columns(const std::vector<std::size_t>& mirror) const {
    std::vector<Pair> pairs;
    std::vector<bool> is_paired(vector_.size());
    for (std::size_t k = 0; k < vector_.size(); ++k) {
      for (std::size_t other = k; other < vector_.size() && !is_paired[k]; ++other) {
        for (const double sign : {1.0, -1.0}) {
          if (is_paired[other] || !reflects({k, other, sign}, mirror)) continue;
          pairs.push_back({k, other, sign});
          is_paired[k] = is_paired[other] = true;
        }
      }
      if (!is_paired[k]) return std::nullopt;
    }
    return pairs;
  }

  /// The even-odd split, if there is one that takes fewer operations than `most`.
  std::optional<Exprs> split(std::size_t most) const {
    const std::vector<std::size_t> mirror = mirror_rows();
    const auto pairs = mirror_columns(mirror);
    if (!pairs) return std::nullopt;
    std::size_t operations = 2 * (vector_.size() - pairs->size());
    Exprs result(rows_.size());
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      if (mirror[r] < r) continue;
      WeightedSum even{dtype_};
      WeightedSum odd{dtype_};
      for (const auto& [first, second, sign] : *pairs) {
        const double a = rows_[r][first];
        const double b = sign * rows_[r][second];
        if (first == second) {
          (sign > 0 ? even : odd).add(sign > 0 || mirror[r] != r ? a : 0, vector_[first]);
          continue;
        }
        const Expr image = sign > 0 ? vector_[second] : -vector_[second];
        even.add(is_close(a, -b) ? 0 : (a + b) / 2, vector_[first] + image);
        odd.add(is_close(a, b) ? 0 : (a - b) / 2, vector_[first] - image);
      }
      result[mirror[r]] = even.value() - odd.value();
      result[r] = even.value() + odd.value();
      operations += even.products.size() + odd.products.size() + (mirror[r] == r ? 0 : 2);
    }
    return operations < most ? std::optional{result} : std::nullopt;
  }

  const Exprs& vector_;
  DType dtype_;
  std::vector<Row> rows_;
  double largest_ = 0;
  double smallest_ = std::numeric_limits<double>::infinity();  // Other than zero.
};

}  // namespace

Exprs constant_product(const std::vector<double>& matrix, const Exprs& vector) {
  return Multiplier{matrix, vector}.run();
}

}  // namespace gemcut::gem
