#pragma once

#include "kernel/ir/model.h"

/// A static estimate of how much work the interpreter does for a procedure.
namespace assay::ir {

/// The worst-case cost of one call of a procedure. The bodies of loops are not counted.
struct InterpreterCost {
  double operations = 0;
  int depth = 0;  ///< The nesting depth of branches and calls.
};

class InterpreterCostModel {
 public:
  /// The analysis stops at `max_depth`. For deeper code, it only reports some depth above `max_depth`.
  InterpreterCostModel(const Model& model, int max_depth)
      : model_(model), max_depth_(max_depth), cache_(model.procedures.size()) {}

  InterpreterCost cost_of(ProcedureId procedure, int depth = 0);

  InterpreterCost cost_of(const Block& block, int depth);

 private:
  const Model& model_;
  int max_depth_;
  std::vector<std::optional<InterpreterCost>> cache_;
};

/// Returns the worst-case operations for executing the block once. It is at least 1, so it can divide a
/// budget.
double interpreter_operations(const Model& model, const Block& block);

}  // namespace assay::ir
