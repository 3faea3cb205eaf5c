#pragma once

#include "kernel/frontends/initial_states.h"
#include "kernel/frontends/jani/json_tree.h"

/// Splits a JANI property into its filter and its queries. The filter says in which states the property is
/// evaluated, and how their values are combined. A query is a probability (`Pmin`, `Pmax`), an expected
/// reward (`Emin`, `Emax`) or a long-run average (`Smin`, `Smax`).
namespace assay::jani {

/// An operator such as `Pmin` or `Emax`, either alone or compared with a constant `bound`.
struct JaniQuery {
  const JsonNode* expression;
  const JsonNode* operator_node;
  const JsonNode* bound = nullptr;
  std::string relation;  ///< The comparison in PRISM syntax, oriented so that the operator is on its left.

  Optimum optimum() const {
    return operator_node->op().ends_with("min") ? Optimum::Minimum : Optimum::Maximum;
  }
};

/// A property without its filter over the initial states, and the queries that occur in it.
struct ParsedJaniProperty {
  const JsonNode* body;
  std::vector<JaniQuery> queries;
  logic::FilterOperator filter = logic::FilterOperator::None;
  /// If this is set, `body` keeps every filter that matters, and the other fields are empty.
  bool needs_solver = false;
};

std::optional<JaniQuery> as_query(const JsonNode& node);
inline bool is_filter(const JsonNode& node) { return node.op() == "filter"; }
/// Returns `None` for the function "values". Throws InputError if the function is not supported.
logic::FilterOperator filter_of(const JsonNode& filter);

/// Returns the property's body and filter, but no queries. A filter over other states than the initial ones
/// stays in the body. Throws InputError.
ParsedJaniProperty split_filter(const JsonNode& property);

/// Throws InputError.
ParsedJaniProperty parse_property(const JsonNode& property, frontends::InitialStateCount count);

}  // namespace assay::jani
