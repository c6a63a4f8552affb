// The eight batched contractions, as array programs.
#include "cases.hpp"

#include <algorithm>
#include <random>

namespace bench {
namespace {

using namespace gemcut::arrays;

Array batched(const char* name, Shape shape) {
  shape.insert(shape.begin(), size("n"));
  return placeholder(name, shape);
}

}  // namespace

const std::vector<Case>& contractions() {
  static const std::vector<Case> cases{
      {"8×8 product", Contraction::product8, "eki,ejk->eji", "ab", {8, 8}, {8, 8}, {0}, 1024},
      {"5×5 on three axes",
       Contraction::tensor5,
       "eijk,kc,jb,ia->eabc",
       "asss",
       {5, 5, 5},
       {0},
       {5, 5},
       3750},
      {"Σ D Q S",
       Contraction::ader,
       "dki,elk,ejdl->eji",
       "sab",
       {9, 35},
       {9, 3, 9},
       {3, 35, 35},
       83160},
      {"3×3 product", Contraction::product3, "eki,ejk->eji", "ab", {3, 3}, {3, 3}, {0}, 54},
      {"20×20 times a vector", Contraction::matvec20, "eji,ej->ei", "ab", {20, 20}, {20}, {0}, 800},
      {"Bᵀ D B", Contraction::stiffness, "eki,elk,elj->eji", "aba", {6, 24}, {6, 6}, {0}, 8640},
      {"C_ijkl e_kl", Contraction::stress, "eklij,ekl->eij", "ab", {3, 3, 3, 3}, {3, 3}, {0}, 162},
      {"Sparse 56×56", Contraction::sparse, "ki,ejk->eji", "ca", {9, 56}, {0}, {56, 56}, 56448},
  };
  return cases;
}

Array result_of(const Case& c, std::span<double> shared) {
  std::minstd_rand random;
  if (c.contraction == Contraction::sparse) {
    std::fill(shared.begin() + std::ssize(shared) / 5, shared.end(), 0);
    std::shuffle(shared.begin(), shared.end(), random);
  }
  Arrays operands;
  for (const char letter : c.operands) {
    if (letter == 'a' || letter == 'b') {
      operands.push_back(letter == 'a' ? batched("a", c.a) : batched("b", c.b));
    }
    if (letter == 's') operands.push_back(placeholder("s", c.shared));
    if (letter == 'c') operands.push_back(constant(c.shared, shared));
  }
  return einsum(c.subscripts, operands);
}

}  // namespace bench
