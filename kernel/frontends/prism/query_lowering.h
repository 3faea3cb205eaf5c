#pragma once

#include "kernel/frontends/prism/model_lowering.h"
#include "kernel/frontends/prism/parsed_property.h"

/// Lowers PRISM's queries and filters to `logic::Query`.
namespace assay::prism {

/// The model that a query asks about. It must already be lowered into `model` and `scope`.
struct QueryTarget {
  ir::Model& model;
  PrismScope& scope;
  const std::vector<RewardStructure>& rewards;
};

/// See PropertyContext.
struct QueryOptions {
  bool has_nondeterminism, is_exhaustive;
};

/// Lowers a query that has no other query inside. Throws InputError.
logic::Query lower_query(const ast::Query& query, const QueryTarget& target, QueryOptions options);
/// Lowers a whole property to one query, whose subqueries are the queries and filters inside it. Throws
/// InputError.
logic::Query lower_for_solver(const ParsedPrismProperty& property, const QueryTarget& target,
                              QueryOptions options);

/// Fills in the fields of the property that follow from its query.
void describe_query(const ast::Query& query, bool has_nondeterminism, frontends::Property& property);

}  // namespace assay::prism
