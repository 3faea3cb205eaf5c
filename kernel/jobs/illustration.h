#pragma once

#include <optional>
#include <vector>

#include "kernel/logic/query.h"

namespace assay::jobs {

/// Invented traces that show what a temporal formula means, for `assay explain`. They respect the ranges of
/// the variables, but they are not runs of the model.
struct Illustration {
  struct Condition {
    ir::ExprId expression;
    Span span;
  };

  /// Consecutive steps in which nothing changes.
  struct Stretch {
    std::size_t first, last;
    ir::State values;          ///< Parallel to `variables`.
    std::vector<bool> truths;  ///< Parallel to `conditions`.
  };

  /// The last segment of a trace lasts forever.
  using Example = std::vector<Stretch>;

  std::vector<ir::VarId> variables;
  std::vector<Condition> conditions;
  /// If possible, the two traces differ in only one value or one duration. A trace is missing if the search
  /// found none.
  std::optional<Example> satisfying, violating;
};

/// Finds the traces by random search with a fixed seed, so the result is reproducible. The query must be a
/// formula in discrete time.
Illustration illustrate(const ir::Model& model, const logic::Query& query);

}  // namespace assay::jobs
