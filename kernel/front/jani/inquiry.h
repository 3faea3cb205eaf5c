#pragma once

#include "kernel/front/document.h"
#include "kernel/front/jani/json_tree.h"

namespace assay::jani {

/// `Pmin`, `Emax` or the like, by itself or compared with a constant.
struct Query {
  const Node* whole;
  const Node* subject;
  const Node* bound = nullptr;
  std::string relation;  ///< As in PRISM, with the subject on its left.
};

/// What a property asks.
struct Inquiry {
  const Node* body;
  std::vector<Query> queries;
  front::Filter filter = front::Filter::None;
};

/// Throws InputError.
Inquiry read_inquiry(const Node& property);

}  // namespace assay::jani
