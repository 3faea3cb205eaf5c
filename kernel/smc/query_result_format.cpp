#include "kernel/smc/query_result_format.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/smc/stats/interval_format.h"

namespace assay::smc {

std::string format_estimate(const QueryResult& result) {
  const stats::Estimate& estimate = result.estimate;
  if (!result.has_value) return "-";
  // The distance to the nearer bound determines how many digits are shown.
  const double margin =
      std::min(estimate.value - estimate.bounds.lower, estimate.bounds.upper - estimate.value);
  const bool is_lopsided = estimate.guarantee >= stats::Guarantee::OneSided && margin > 0;
  return to_string(
      estimate.value,
      estimate.approximate.value_or(
          is_lopsided ? stats::Interval{estimate.value - margin, estimate.value + margin} : estimate.bounds));
}

std::string format_verdict(const QueryResult& result) {
  return result.verdict() + (result.leans_to_hold ? fmt::format(" (leans to {})", result.leaning()) : "");
}

std::string format_caveats(const QueryResult& result) {
  const stats::Estimate& estimate = result.estimate;
  std::string remarks = result.is_complete ? "" : "incomplete";
  if (!estimate.approximate || estimate.approximate->width() == estimate.bounds.width()) return remarks;
  return fmt::format("approximately {}{}{}", to_string(*estimate.approximate), remarks.empty() ? "" : ", ",
                     remarks);
}

}  // namespace assay::smc
