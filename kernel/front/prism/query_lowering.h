#pragma once

#include "kernel/front/prism/model_lowering.h"

namespace assay::prism {

/// Throws InputError.
logic::Query lower_query(const ast::Query& query, const std::vector<RewardStructure>& rewards, Scope& scope,
                         ir::Model& model);

/// In words. Empty if it has none.
std::string describe_trigger(const ast::Query& query);

}  // namespace assay::prism
