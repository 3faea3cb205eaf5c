#pragma once

#include "kernel/front/requirements/expressions.h"

namespace assay::requirements {

/// `place` is that of a query. Throws InputError.
std::vector<front::Anatomy::Event> lower_events(const ast::Scenario& scenario, const Place& place);

/// That the chart is gone through, or that what follows `then` does each time that its premises are.
logic::Query query_of(const std::vector<front::Anatomy::Event>& events, std::size_t premises,
                      ir::ExprPool& pool);

}  // namespace assay::requirements
