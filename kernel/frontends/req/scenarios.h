#pragma once

#include "kernel/frontends/req/expressions.h"

/// Lowers scenarios, which are sequence charts, to past-time conditions and temporal formulas.
namespace assay::req {

/// `context` must be the context of a query. Throws InputError.
std::vector<frontends::InstrumentedModel::Event> lower_events(const ast::Scenario& scenario,
                                                              const LoweringContext& context);

/// If there are no premises, returns the query that the run matches the whole chart. Otherwise the query is
/// that whenever the run matches the events before `then`, the remaining events follow.
logic::Query scenario_query(const std::vector<frontends::InstrumentedModel::Event>& events,
                            std::size_t premise_count, ir::ExprPool& pool);

}  // namespace assay::req
