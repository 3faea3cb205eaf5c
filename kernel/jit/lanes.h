#pragma once

#include <unordered_map>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/jit/builder.h"

namespace assay::jit {

/// The variables of all lanes, and expressions over them: the counterpart of ir::evaluate.
///
/// Compiled code neither reports errors nor handles rare cases. It puts the lane in doubt and carries on
/// with garbage, and the interpreter redoes that run. So doubt may be overstated, but never missed.
class Lanes {
 public:
  Lanes(const Builder& builder, const ir::Model& model, const std::vector<Vector>& variables);

  const Builder& builder() const { return builder_; }
  const ir::Model& model() const { return model_; }

  Vector get(ir::VarId variable) const { return variables_[index(variable)].get(); }
  void set(ir::VarId variable, Vector value);
  /// A copy in which to prepare its next value.
  WideCell draft(ir::VarId variable) const { return variables_[index(variable)].copy(); }
  void set(ir::VarId variable, const WideCell& draft);

  struct Result {
    Vector value;
    Vector fails;
  };
  Result try_evaluate(ir::ExprId id);
  /// Casts doubt on the lanes of `where` in which the expression fails.
  Vector evaluate(ir::ExprId id, Vector where);
  /// Values computed so far must not be used by the code that follows, which is in a loop.
  void forget_values() { computed_.clear(); }

  /// As Builder::when_any, for a body that evaluates expressions and sets no variable.
  void when_any(Vector mask, const std::function<void()>& body);

  void cast_doubt(Vector lanes);
  Vector in_doubt() const { return in_doubt_.get(); }

 private:
  Result emit(const ir::Unary& unary, ir::Type type);
  Result emit(const ir::Binary& binary, ir::Type type);

  const Builder& builder_;
  const ir::Model& model_;
  std::vector<WideCell> variables_;
  Cell in_doubt_;
  std::unordered_map<ir::ExprId, Result> computed_;
};

}  // namespace assay::jit
