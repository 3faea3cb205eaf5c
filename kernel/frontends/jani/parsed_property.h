#pragma once

#include "kernel/frontends/jani/json_tree.h"
#include "kernel/frontends/parsed_model.h"

/// Splits a JANI property into its filter and its queries.
namespace assay::jani {

/// An operator such as `Pmin` or `Emax`, either alone or compared with a constant `bound`.
struct JaniQuery {
  const JsonNode* expression;
  const JsonNode* operator_node;
  const JsonNode* bound = nullptr;
  std::string relation;  ///< The comparison in PRISM syntax, oriented so that the operator is on its left.
};

/// A property without its filter, and the queries that occur in it.
struct ParsedJaniProperty {
  const JsonNode* body;
  std::vector<JaniQuery> queries;
  logic::FilterOperator filter = logic::FilterOperator::None;
};

/// Returns the property's body and filter, but no queries. Throws InputError.
ParsedJaniProperty split_filter(const JsonNode& property);

/// Throws InputError.
ParsedJaniProperty parse_property(const JsonNode& property);

}  // namespace assay::jani
