#pragma once

#include <optional>
#include <vector>

#include "kernel/logic/query.h"

namespace assay::smc {

/// Invented traces that show what a temporal formula means, for `assay explain`. They respect the ranges of
/// the variables, but they are not runs of the model.
struct ExampleTraces {
  struct Condition {
    ir::ExprId expression;
    Span span;
  };

  /// Consecutive steps in which nothing changes.
  struct Segment {
    std::size_t first, last;
    ir::State values;                    ///< Parallel to `variables`.
    std::vector<bool> condition_values;  ///< Parallel to `conditions`.
  };

  /// The last segment of a trace lasts forever.
  using ExampleTrace = std::vector<Segment>;

  std::vector<ir::VarId> variables;
  std::vector<Condition> conditions;
  /// If possible, the two traces differ in only one value or one duration. A trace is missing if the search
  /// found none.
  std::optional<ExampleTrace> satisfying, violating;
};

/// Finds the traces by random search with a fixed seed, so the result is reproducible. The query must be a
/// formula in discrete time.
ExampleTraces find_example_traces(const ir::Model& model, const logic::Query& query);

}  // namespace assay::smc
