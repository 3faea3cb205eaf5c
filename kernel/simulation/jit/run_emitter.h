#pragma once

#include <optional>

#include "kernel/simulation/jit/monitor_emitter.h"
#include "kernel/simulation/jit/transition_emitter.h"

/// The parts of code generation that all *stepping methods* (ways to make a step) share. The generated
/// function, or *kernel*, steps one run in each SIMD *lane*, and keeps the runs in its *frame* between calls.
/// A *fresh* lane starts a new run, and a lane is *pending* while one of its monitors has not decided.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Holds the runs of all lanes: their variables, random streams and monitors. It emits the events of a run in
/// the order of simulation::Interpreter.
class RunEmitter {
 public:
  /// Loads the runs from the frame, and starts those of the fresh lanes. `store` writes them back.
  RunEmitter(const ir::Program& program, const FrameLayout& frame, const FunctionBuilder& builder);
  RunEmitter(const RunEmitter&) = delete;
  RunEmitter& operator=(const RunEmitter&) = delete;
  void store();

  const ir::Program& program() const { return program_; }
  const FrameLayout& frame() const { return frame_; }
  const FunctionBuilder& builder() const { return lanes_.builder(); }
  LaneContext& lanes() { return lanes_; }
  MonitorEmitter& monitors() { return monitors_; }
  /// Only guarded commands have one. The procedures of a script keep their stream in the frame.
  LaneRandomStream& stream() { return stream_.value(); }

  SimdVector pending_lanes() const { return monitors_.pending_lanes(); }
  SimdVector steps() { return lanes_.get(program_.counters.steps); }
  SimdVector next_stop() const { return builder().load(ir::Type::Int, {frame_.next_stop()}); }

  /// Returns the delay of the jump.
  SimdVector notify_jump(const TransitionEmitter::Jump& jump, SimdVector where);
  void advance_clock(SimdVector where, SimdVector delay);
  /// Emits a step in which every command is evaluated. The lanes in `where` must all be pending.
  void emit_jump(SimdVector where);

 private:
  bool is_persistent(ir::VarId id) const;
  SimdVector value_on_entry(ir::VarId id) const;

  const ir::Program& program_;
  const FrameLayout& frame_;
  LaneContext lanes_;
  MonitorEmitter monitors_;
  std::optional<LaneRandomStream> stream_;
};

/// Emits the body of a kernel's loop, which is called a pass. There is one subclass for each SteppingMethod.
class PassEmitter {
 public:
  virtual ~PassEmitter() = default;

  /// Emits the first state of the fresh lanes, in which the monitors are notified for the first time.
  virtual void emit_start() = 0;
  virtual void emit_pass(SimdVector passes_made) = 0;
  /// Writes to the frame what the subclass keeps in registers.
  virtual void store() {}
  /// Whether lanes keep stepping after their runs have ended. A step then need not wait for the verdicts on
  /// the previous step, but the kernel must return as soon as a lane reaches its stop, the step count at
  /// which it must pause.
  virtual bool steps_past_end() const { return false; }
  /// New runs should join the running ones only after a multiple of this many passes.
  virtual unsigned refill_period() const { return 1; }
  /// A scalar that ends the loop early, so that the caller can check for cancellation.
  virtual std::optional<SimdVector> has_taken_long() const { return std::nullopt; }
};

}  // namespace assay::jit
