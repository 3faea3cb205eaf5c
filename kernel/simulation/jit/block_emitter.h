#pragma once

#include <span>

#include "kernel/simulation/jit/lane_context.h"

/// Each SIMD *lane* holds one run, and a *mask*, such as `where`, is a Boolean for each lane.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Emits vector code for IR statements by if-conversion: all lanes compute every statement, and a mask
/// selects the lanes in which it takes effect. It mirrors simulation::StatementExecutor. The subclasses for
/// monitors and for procedures add the statements that only they have.
class BlockEmitter {
 public:
  explicit BlockEmitter(LaneContext& lanes) : lanes_(lanes) {}
  BlockEmitter(const BlockEmitter&) = delete;
  BlockEmitter& operator=(const BlockEmitter&) = delete;
  virtual ~BlockEmitter() = default;

  /// Puts long sequences of statements behind a branch that skips them if the mask is empty. That also keeps
  /// basic blocks short, which matters because LLVM's compile time is quadratic in their length.
  void emit(std::span<const ir::Statement> block, SimdVector where);

 protected:
  LaneContext& lanes() const { return lanes_; }
  virtual SimdVector evaluate(ir::ExprId id, SimdVector where);

  virtual void fail(SimdVector failing) = 0;
  /// Returns the lanes of `where` in which the value may be stored in the variable.
  virtual SimdVector assignable_lanes(ir::VarId variable, ir::ExprId expression, SimdVector value,
                                      SimdVector where) = 0;
  /// Returns the lanes of `where` that have not stopped permanently.
  virtual SimdVector active_lanes(SimdVector where) = 0;
  /// Emits the first of `statements`, which is a Draw (of a random value), a Call (of a procedure) or a
  /// Decide (a monitor's verdict). The others will follow it in the same basic block.
  virtual void emit_draw_call_or_decide(std::span<const ir::Statement> statements, SimdVector where) = 0;

 private:
  void emit_first(std::span<const ir::Statement> statements, SimdVector where);
  double cost_of(const ir::Statement& statement) const;

  LaneContext& lanes_;
};

}  // namespace assay::jit
