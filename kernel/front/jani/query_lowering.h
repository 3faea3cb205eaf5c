#pragma once

#include "kernel/front/jani/expressions.h"
#include "kernel/front/jani/inquiry.h"
#include "kernel/logic/query.h"

namespace assay::jani {

/// Throws InputError.
logic::Query lower_query(const Query& query, Expressions& expressions);

/// In words. Empty if it has none.
std::string describe_trigger(const Query& query);

}  // namespace assay::jani
