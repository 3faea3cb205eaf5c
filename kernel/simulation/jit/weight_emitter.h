#pragma once

#include <map>
#include <unordered_map>

#include "kernel/ir/abstract_state.h"
#include "kernel/simulation/jit/lane_choice.h"

/// A *move* is a command, or a choice or synchronisation of other moves, which are its *parts* (ir::Move). In
/// continuous time its *weight* is its rate. Each SIMD *lane* holds one run. A lane that needs *fallback* has
/// its run repeated by a scalar simulator. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Emits the code that finds out which moves are enabled and what they weigh. It is the vector version of
/// simulation::TransitionEvaluator::enter_state. In discrete time a weight is a number of combinations of
/// commands, and has the narrowest type that holds it.
class WeightEmitter {
 public:
  /// `known` must hold in all lanes that matter.
  WeightEmitter(const ir::GuardedCommands& commands, LaneContext& lanes, ir::AbstractState known);

  /// Evaluates the guards and the weights of a move and of its parts. With `is_restricted`, the moves count
  /// as disabled outside the `live` lanes.
  const LaneAlternative& evaluate(ir::MoveId move, SimdVector live, bool is_restricted = false);

  // The other methods are about moves that have been evaluated.

  const LaneAlternative& operator[](ir::MoveId move) const { return moves_.at(move).alternative; }
  /// The weights have a type that holds their sum.
  LaneAlternatives alternatives_of(const std::vector<ir::MoveId>& parts) const;
  /// Bounds the sum of the weights in the lanes where some part is enabled and that need no fallback.
  ir::Range range_of_sum(const std::vector<ir::MoveId>& parts) const;
  /// Returns whether no two parts of the Choice are ever enabled together.
  bool has_exclusive_parts(ir::MoveId choice);
  /// Returns those of the lanes in which a part of a Choice is enabled. The part may not have been evaluated.
  SimdVector where_part_is_enabled(ir::MoveId part, SimdVector lanes);
  /// Returns the lanes in which the move is enabled and is not certain to be a self-loop.
  SimdVector could_change_state(ir::MoveId move);

  struct BranchWeights {
    LaneAlternatives branches;
    SimdVector invalid;
  };
  BranchWeights branch_weights(ir::MoveId command);
  /// Divides the lanes by the conditions in the command's probabilities, as in `busy ? 0.4 : 0.1`. Returns
  /// nothing unless each case satisfies `has_few_constant_weights`.
  std::vector<LaneChoice> constant_cases(ir::MoveId command, SimdVector lanes);
  const ir::AbstractState& where_enabled(ir::MoveId command);
  const ir::AbstractState& known() const { return known_; }

 private:
  struct EvaluatedMove {
    LaneAlternative alternative;
    ir::Range weights{1, 1};
    std::optional<bool> has_exclusive_parts;
    /// Exactly one part of this Choice is always enabled. Its guards are evaluated only once it is taken, so
    /// that their masks need not be kept.
    bool is_partition = false;
  };

  bool is_continuous() const { return commands_.time == ir::Time::Continuous; }
  SimdVector find_enabled(ir::MoveId move, SimdVector live, bool is_restricted);
  void compute_weight(ir::MoveId move, SimdVector reached);
  ir::Range range_of_rate(ir::MoveId command);
  bool certainly_changes_state(ir::MoveId move) const;
  SimdVector could_change_state_if_enabled(ir::MoveId move);

  LaneContext& lanes_;
  const ir::GuardedCommands& commands_;
  ir::AbstractState known_;
  SimdVector one_;
  std::unordered_map<ir::MoveId, EvaluatedMove> moves_;
  std::map<ir::MoveId, ir::AbstractState> where_enabled_;
};

}  // namespace assay::jit
