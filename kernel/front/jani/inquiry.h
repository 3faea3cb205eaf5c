#pragma once

#include "kernel/front/document.h"
#include "kernel/front/jani/json_tree.h"

/// Splits a JANI property into its filter and its queries.
namespace assay::jani {

/// An operator such as `Pmin` or `Emax`, either alone or compared with a constant `bound`.
struct Query {
  const Node* whole;
  const Node* subject;
  const Node* bound = nullptr;
  std::string relation;  ///< The comparison in PRISM syntax, oriented so that the operator is on its left.
};

/// A property without its filter, and the queries that occur in it.
struct Inquiry {
  const Node* body;
  std::vector<Query> queries;
  front::Filter filter = front::Filter::None;
};

/// Throws InputError.
Inquiry read_inquiry(const Node& property);

}  // namespace assay::jani
