#pragma once

#include "kernel/smc/check_job.h"
#include "report/html/html.h"

/// The pictures of a check. Each is empty if the check has nothing for it to show.
namespace assay::report {

/// With what it has found, which takes a while to work out.
struct CheckView {
  const smc::CheckJob& job;
  std::vector<smc::QueryResult> results;

  const smc::QuerySet& query_set() const { return job.query_set(); }
  const smc::QueryState& query_state(std::size_t query) const { return job.query_states()[query]; }

  /// Whether it has a number to draw.
  bool has_plottable_value(std::size_t query) const {
    const smc::QueryResult& result = results[query];
    return result.has_value && result.error.empty() &&
           !(result.is_boolean && query_set().property(query).is_compound);
  }

  std::optional<double> threshold(std::size_t query) const {
    const auto& given = query_state(query).plan.quantity.threshold;
    return given ? std::optional(given->bound) : std::nullopt;
  }
};

/// Intervals, or for a sweep or several horizons, curves and heat maps.
Html draw_results(const CheckView& check);

Html draw_distributions(const CheckView& check);

/// How the estimates moved as runs came in.
Html draw_convergence(const CheckView& check);

/// Runs that fault, violate what should hold, or show how a property comes true.
Html draw_witnesses(const CheckView& check, const std::string& simulate);

}  // namespace assay::report
