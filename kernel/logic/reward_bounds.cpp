#include "kernel/logic/reward_bounds.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;

/// A relative tolerance, so that a sum of ten rewards of 0.1 counts as equal to a bound of 1.
constexpr double rounding_tolerance = 1e-12;

ExprId satisfies_bound(ir::ExprPool& pool, const std::optional<Threshold>& limit, ExprId sum) {
  if (!limit) return pool.boolean(true);
  const bool is_raised = limit->is_lower == limit->is_strict;
  const ExprId bound =
      pool.real(limit->bound * (is_raised ? 1 + rounding_tolerance : 1 - rounding_tolerance));
  const BinaryOp less = limit->is_strict ? BinaryOp::Less : BinaryOp::LessEqual;
  return limit->is_lower ? pool.binary(less, bound, sum) : pool.binary(less, sum, bound);
}

}  // namespace

Formula with_reward_bounds(ir::ExprPool& pool, const SimplePath& path, const std::vector<RewardBound>& bounds,
                           const std::vector<ExprId>& sums) {
  ExprId is_within = pool.boolean(true);
  ExprId has_enough = is_within;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    is_within = pool.both(is_within, satisfies_bound(pool, bounds[i].upper, sums[i]));
    has_enough = pool.both(has_enough, satisfies_bound(pool, bounds[i].lower, sums[i]));
  }
  const Formula bounded =
      until(atom(pool.both(is_within, condition_of(pool, path.stay))),
            atom(pool.both(pool.both(is_within, has_enough), condition_of(pool, path.goal))), path.window);
  return path.is_negated ? !bounded : bounded;
}

}  // namespace assay::logic
