#pragma once

#include "kernel/front/jani/moves.h"
#include "kernel/logic/query.h"

namespace assay::jani {

/// What the property asks of the initial state. Throws InputError.
const Node& question_in(const Node& property);
bool is_expectation(const Node& question);

/// Throws InputError.
logic::Query lower_query(const Node& question, const std::vector<std::vector<Effect>>& effects,
                         Expressions& expressions);

}  // namespace assay::jani
