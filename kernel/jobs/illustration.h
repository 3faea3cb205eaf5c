#pragma once

#include <optional>
#include <vector>

#include "kernel/logic/query.h"

namespace assay::jobs {

/// Made-up traces that show what a formula asks. They keep to the variables' ranges, but not to what the
/// model does.
struct Illustration {
  struct Condition {
    ir::ExprId expression;
    Span span;
  };

  /// Steps in which nothing changes.
  struct Stretch {
    std::size_t first, last;
    ir::State values;          ///< By variable.
    std::vector<bool> truths;  ///< By condition.
  };

  /// Its last stretch lasts for ever.
  using Example = std::vector<Stretch>;

  std::vector<ir::VarId> variables;
  std::vector<Condition> conditions;
  /// Where the search allows, they differ in one thing only. If one is missing, none was found.
  std::optional<Example> satisfying, violating;
};

/// The query must be a formula, in discrete time. The search is random, but the same each time.
Illustration illustrate(const ir::Model& model, const logic::Query& query);

}  // namespace assay::jobs
