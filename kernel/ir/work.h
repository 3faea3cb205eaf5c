#pragma once

#include "kernel/ir/model.h"

/// A static estimate of how much work the interpreter does for a procedure.
namespace assay::ir {

/// The worst-case cost of one call of a procedure. The bodies of loops are not counted.
struct Work {
  double operations = 0;
  int depth = 0;  ///< The nesting depth of branches and calls.
};

class WorkMeter {
 public:
  /// The analysis stops at `max_depth`. For deeper code, it only reports some depth above `max_depth`.
  WorkMeter(const Model& model, int max_depth)
      : model_(model), max_depth_(max_depth), known_(model.procedures.size()) {}

  Work of(ProcedureId procedure, int depth = 0);

  Work of(const Block& block, int depth);

 private:
  const Model& model_;
  int max_depth_;
  std::vector<std::optional<Work>> known_;
};

}  // namespace assay::ir
