#pragma once

#include "kernel/frontends/req/expressions.h"

/// Lowers scenarios to past-time conditions and temporal formulas. A scenario is a message sequence chart: a
/// list of *events* (messages or conditions) that must happen in order, each within its time bounds. The
/// events before the word `then`, if it has one, are its *premises*. See docs/reference/scenarios.md.
namespace assay::req {

/// `context` must be the context of a query. Throws InputError.
std::vector<frontends::InstrumentedModel::Event> lower_events(const ast::Scenario& scenario,
                                                              const LoweringContext& context);

/// If there are no premises, returns the query that the run matches the whole chart. Otherwise the query is
/// that whenever the run matches the events before `then`, the remaining events follow.
logic::Query scenario_query(const std::vector<frontends::InstrumentedModel::Event>& events,
                            std::size_t premise_count, ir::ExprPool& pool);

}  // namespace assay::req
