#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// The most that one call of a procedure asks of the interpreter, apart from the bodies of its loops.
struct Work {
  double operations = 0;
  int depth = 0;  ///< Of branches and calls.
};

class WorkMeter {
 public:
  /// It does not look past that depth, so what is deeper has just some greater one.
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
