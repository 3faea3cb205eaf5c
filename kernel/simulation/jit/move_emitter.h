#pragma once

#include "kernel/simulation/jit/monitor_wakeup_analysis.h"
#include "kernel/simulation/jit/update_emitter.h"
#include "kernel/simulation/jit/weight_emitter.h"

/// A *move* is a command, or a choice or synchronisation of other moves (ir::Move). Each SIMD *lane* holds
/// one run, and different lanes may take different moves. A lane that needs *fallback* has its run repeated
/// by a scalar simulator. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Emits the code that takes the chosen moves: it makes the choices within them, and applies their updates.
/// It is the vector version of simulation::TransitionEvaluator::finish_jump.
class MoveEmitter {
 public:
  /// `stepping` holds the lanes that may take part in the step.
  MoveEmitter(const ir::GuardedCommands& commands, LaneContext& lanes, LaneRandomStream& stream,
              WeightEmitter& weights, SimdVector stepping);

  /// A move whose guards and rate or probability `weights` has evaluated, and the lanes that take it.
  struct TakenMove {
    ir::MoveId move;
    SimdVector lanes;
  };
  /// The moves in one call must have disjoint lanes, so that they can share their draws.
  /// `all_lanes` is the union of their lanes, if that is known without computing it.
  void take(const std::vector<TakenMove>& moves, std::optional<SimdVector> all_lanes = std::nullopt);
  /// Assigns the model's variables.
  void commit(SimdVector live) { updates_.commit(live); }

  void commit_to_frame(SimdVector live) { updates_.commit_to_frame(live); }
  /// Returns what the commands that may have been taken assign.
  const AssignedRanges& assigned() const { return assigned_; }

 private:
  bool is_continuous() const { return commands_.time == ir::Time::Continuous; }
  const ir::Command& command_of(ir::MoveId move) const { return std::get<ir::Command>(commands_[move]); }

  void record_assignments(const ir::Command& command);
  void take_by_rate(const std::vector<TakenMove>& commands);
  void take_by_probability(std::span<const TakenMove> commands, std::optional<SimdVector> all_lanes);
  void take_with_one_word(std::span<const TakenMove> commands, SimdVector all_lanes);
  void take_alone(const TakenMove& command);
  void when_any(SimdVector lanes, const std::function<void()>& body);
  void apply(const TakenMove& command, const BranchSelection& selection);

  const ir::GuardedCommands& commands_;
  LaneContext& lanes_;
  LaneRandomStream& stream_;
  WeightEmitter& weights_;
  UpdateEmitter updates_;
  AssignedRanges assigned_;
};

}  // namespace assay::jit
