#pragma once

#include <map>
#include <vector>

#include "kernel/simulation/jit/monitor_wakeup_analysis.h"
#include "kernel/simulation/jit/packed_masks.h"
#include "kernel/simulation/jit/update_emitter.h"

namespace assay::jit {

/// Emits one step of a DTMC or CTMC, as the vector version of simulation::TransitionEvaluator. All lanes
/// evaluate every command that the known facts do not rule out, and masks select the commands that each lane
/// takes.
class TransitionEmitter {
 public:
  /// Emits code that finds the enabled moves in the `live` lanes. `known` must hold in all of these lanes.
  TransitionEmitter(const ir::GuardedCommands& commands, LaneContext& lanes, LaneRandomStream& stream,
                    SimdVector live, ir::AbstractState known);

  /// Returns the live lanes whose state is not absorbing.
  SimdVector non_absorbing_lanes() const { return non_absorbing_; }
  bool is_absorbing_only_in_deadlock() const { return all_commands_change_state_; }

  struct Jump {
    SimdVector action, delay;
  };
  Jump begin_jump(SimdVector live);
  /// Makes the remaining choices and assigns the model's variables.
  void finish_jump(SimdVector live);

  /// Returns what the commands that may have been taken assign.
  const AssignedRanges& assigned() const { return assigned_; }

 private:
  struct BranchWeights {
    LaneAlternatives branches;
    SimdVector invalid;
  };

  /// A move, and the lanes that take it.
  struct TakenMove {
    ir::MoveId move;
    SimdVector lanes;
  };

  bool is_continuous() const { return commands_.time == ir::Time::Continuous; }
  const ir::Command& command_of(ir::MoveId move) const { return std::get<ir::Command>(commands_[move]); }
  const ir::AbstractState& where_enabled(ir::MoveId command);
  SimdVector find_enabled(ir::MoveId move, SimdVector live);
  void compute_weight(ir::MoveId move, SimdVector reached);
  ir::Range range_of_weight(ir::MoveId move);
  ir::Range range_of_sum(const std::vector<ir::MoveId>& parts);
  LaneAlternatives alternatives_of(const std::vector<ir::MoveId>& parts) const;
  BranchWeights branch_weights(ir::MoveId command);

  SimdVector could_change_state(ir::MoveId move);
  SimdVector could_change_state_if_enabled(ir::MoveId move);

  void choose_among_enabled(SimdVector live);
  std::vector<Masks> choose(const std::vector<LaneChoice>& choices);
  void take_option(std::size_t option, SimdVector lanes);
  // The moves in one call must have disjoint lanes, so that they can share their draws.
  void take(const std::vector<TakenMove>& moves);
  void take_by_rate(const std::vector<TakenMove>& commands);
  void take_by_probability(const TakenMove& taken);
  void record_assignments(const ir::Command& command);

  LaneContext& lanes_;
  LaneRandomStream& stream_;
  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  ir::AbstractState known_;
  std::map<ir::MoveId, ir::AbstractState> where_enabled_;
  AssignedRanges assigned_;
  ir::Type weight_type_;
  /// At most one option is enabled in any state, so each is taken as soon as its guards have been evaluated.
  bool are_exclusive_;
  bool all_commands_change_state_ = true;
  LaneAlternatives moves_;
  LaneAlternatives options_;
  SimdVector non_absorbing_;
  SimdVector action_;
  PackedMasks taken_options_;  // Discrete time only: first the enabled options, then the chosen one.
  std::optional<Race> race_;   // Continuous time only.
  std::optional<UpdateEmitter> updates_;
};

}  // namespace assay::jit
