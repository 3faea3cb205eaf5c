#pragma once

#include <functional>
#include <optional>

#include "kernel/ir/expression.h"

/// What the truth of a condition implies for the ranges of its variables. The interval analyses share these
/// rules, and each keeps the ranges in its own way.
namespace assay::ir {

/// Given that `condition` has the value `holds`, visits the subformulas whose value follows by De Morgan's
/// laws. From `a && !(b || c)` these are `a`, which holds, and `b` and `c`, which do not. It does not enter a
/// disjunction.
void for_each_implied_part(const ExprPool& pool, ExprId condition, bool holds,
                           const std::function<void(ExprId part, bool holds)>& visit);

/// States that `lhs` and `rhs` are related in one of the ways in `orders`. For example, `lhs <= rhs` is
/// `below | equal`. This form is closed under negation.
struct Comparison {
  using OrderSet = unsigned;
  static constexpr OrderSet below = 1, equal = 2, above = 4, any_order = below | equal | above;

  ExprId lhs, rhs;
  OrderSet orders;

  /// Returns the same statement with its sides exchanged.
  Comparison mirrored() const {
    return {rhs, lhs, (orders & equal) | (orders & below) << 2U | (orders & above) >> 2U};
  }
};

/// Returns what it means that the node has the value `holds`, or nothing if its operator is no comparison.
std::optional<Comparison> as_comparison(const Binary& binary, bool holds);

/// Calls `constrain` with each bound that the comparison puts on a side that is a variable. For ints, `x < y`
/// keeps x below the highest value of y, and y above the lowest value of x. `range_of` gives those values,
/// and may take the earlier bounds into account.
void for_each_implied_bound(const ExprPool& pool, const Comparison& comparison,
                            const std::function<Range(ExprId)>& range_of,
                            const std::function<void(VarId, const Range&)>& constrain);

}  // namespace assay::ir
