#pragma once

#include "kernel/frontends/prism/model_lowering.h"

/// Lowers PRISM's P, R and S queries to `logic::Query`.
namespace assay::prism {

/// The model must already be lowered into `model` and `scope`. Throws InputError.
logic::Query lower_query(const ast::Query& query, const std::vector<RewardStructure>& rewards,
                         PrismScope& scope, ir::Model& model);

/// Fills in the fields of the property that follow from its query.
void describe_query(const ast::Query& query, bool has_nondeterminism, frontends::Property& property);

/// For a model with nondeterminism. Throws InputError if the query's value depends on a scheduler that it
/// does not select, or that only a simulation could search for.
void check_nondeterminism_is_resolved(const ast::Query& query, bool is_exhaustive);

}  // namespace assay::prism
