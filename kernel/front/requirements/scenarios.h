#pragma once

#include "kernel/front/requirements/expressions.h"

/// Lowers scenarios, which are sequence charts, to past-time conditions and temporal formulas.
namespace assay::requirements {

/// `context` must be the context of a query. Throws InputError.
std::vector<front::Anatomy::Event> lower_events(const ast::Scenario& scenario, const Place& place);

/// If there are no premises, returns the query that the run matches the whole chart. Otherwise the query is
/// that whenever the run matches the events before `then`, the remaining events follow.
logic::Query query_of(const std::vector<front::Anatomy::Event>& events, std::size_t premises,
                      ir::ExprPool& pool);

}  // namespace assay::requirements
