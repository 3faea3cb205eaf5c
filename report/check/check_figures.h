#pragma once

#include "kernel/smc/check_job.h"
#include "report/html/html.h"

/// The figures on the HTML page of a check. Each function returns nothing if the check has no data for it.
namespace assay::report {

/// A check job with its results, which are kept here because they are slow to compute.
struct CheckView {
  const smc::CheckJob& job;
  std::vector<smc::QueryResult> results;

  const smc::QuerySet& query_set() const { return job.query_set(); }
  const smc::QueryState& query_state(std::size_t query) const { return job.query_states()[query]; }

  /// Returns whether the query's result has a number to plot.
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

/// Draws the intervals. For a sweep or several horizons, it draws curves and heat maps.
Html draw_results(const CheckView& check);

Html draw_distributions(const CheckView& check);

/// Plots the estimates against the number of runs.
Html draw_convergence(const CheckView& check);

/// Draws runs that fault, that violate a requirement, or that satisfy a property.
Html draw_witnesses(const CheckView& check, const std::string& simulate);

}  // namespace assay::report
