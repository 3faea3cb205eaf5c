#pragma once

#include <span>

#include "kernel/jit/lanes.h"

namespace assay::jit {

/// Emits vector code for IR statements by if-conversion: all lanes compute every statement, and a mask
/// selects the lanes in which it takes effect. It mirrors sim::StatementExecutor. The subclasses for monitors
/// and for procedures add the statements that only they have.
class BlockEmitter {
 public:
  explicit BlockEmitter(Lanes& lanes) : lanes_(lanes) {}
  BlockEmitter(const BlockEmitter&) = delete;
  BlockEmitter& operator=(const BlockEmitter&) = delete;
  virtual ~BlockEmitter() = default;

  /// Puts long sequences of statements behind a branch that skips them if the mask is empty. That also keeps
  /// basic blocks short, which matters because LLVM's compile time is quadratic in their length.
  void emit(std::span<const ir::Statement> block, Vector where);

 protected:
  Lanes& lanes() const { return lanes_; }
  virtual Vector evaluate(ir::ExprId id, Vector where);

  virtual void fail(Vector failing) = 0;
  /// Returns the lanes of `where` in which the value may be stored in the variable.
  virtual Vector admit(ir::VarId variable, ir::ExprId expression, Vector value, Vector where) = 0;
  /// Returns the lanes of `where` that have not stopped permanently.
  virtual Vector going_on(Vector where) = 0;
  /// Emits the first of `statements`, which is a Draw, Call or Decide. The others will follow it in the same
  /// basic block.
  virtual void emit_special(std::span<const ir::Statement> statements, Vector where) = 0;

 private:
  void emit_first(std::span<const ir::Statement> statements, Vector where);
  double cost_of(const ir::Statement& statement) const;

  Lanes& lanes_;
};

}  // namespace assay::jit
