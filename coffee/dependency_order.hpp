// Orders a header's declarations so that each follows those it needs. Private.
#pragma once

#include <cstdint>
#include <vector>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

struct HeaderItem {
  enum class Rank : std::uint8_t { directive, type, other };
  Rank rank;
  Statement declaration;
  Statements lines;  ///< The declaration as it is printed, with its comments and its guard.
};

/// The items' lines by rank, and then in their own order, except that what is needed comes sooner.
/// A struct that a type only points to is declared ahead, so two structs may point to each other.
Statements in_dependency_order(std::vector<HeaderItem> items);

}  // namespace gemcut::coffee
