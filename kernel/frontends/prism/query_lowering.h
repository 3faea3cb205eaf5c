#pragma once

#include "kernel/frontends/prism/model_lowering.h"

/// Lowers PRISM's P, R and S queries to `logic::Query`.
namespace assay::prism {

/// The model must already be lowered into `model` and `scope`. Throws InputError.
logic::Query lower_query(const ast::Query& query, const std::vector<RewardStructure>& rewards,
                         PrismScope& scope, ir::Model& model);

/// Returns the text of the query's trigger (see triggers.h), or an empty string if it has none.
std::string describe_trigger(const ast::Query& query);

}  // namespace assay::prism
