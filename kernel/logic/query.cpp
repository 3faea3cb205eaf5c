#include "kernel/logic/query.h"

#include <fmt/format.h>

#include "kernel/support/diagnostic.h"

namespace assay::logic {

RewardQuery long_run_probability(ir::ExprPool& pool, ir::ExprId condition, const Span& span) {
  return {{{std::nullopt, condition, pool.real(1), span}}, LongRunAverage{.is_probability = true}};
}

Threshold make_threshold(std::string_view relation, double bound, const Span& span, bool is_probability) {
  if (!std::isfinite(bound)) reject(span, fmt::format("a threshold must be finite, but this is {}", bound));
  if (is_probability && !ir::Range{0, 1}.contains(bound))
    reject(span, fmt::format("a probability is from 0 to 1, but this is {}", bound));
  return {bound, relation.starts_with('>'), !relation.ends_with('=')};
}

bool needs_solver(const Query& query) {
  const auto* reward = std::get_if<RewardQuery>(&query.subject);
  if (reward != nullptr && (std::holds_alternative<TotalReward>(reward->kind) ||
                            std::holds_alternative<CoSafeReward>(reward->kind) ||
                            std::holds_alternative<RewardAtGoal>(reward->kind)))
    return true;
  return !query.subqueries.empty() || std::holds_alternative<StateExpression>(query.subject) ||
         std::holds_alternative<Filter>(query.subject);
}

}  // namespace assay::logic
