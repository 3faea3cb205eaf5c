#pragma once

#include <map>
#include <vector>

#include "kernel/jit/packed_masks.h"
#include "kernel/jit/updates.h"
#include "kernel/jit/vigilance.h"

namespace assay::jit {

/// Emits one step of a DTMC or CTMC, as the vector version of sim::TransitionEvaluator. All lanes evaluate
/// every command that the known facts do not rule out, and masks select the commands that each lane takes.
class TransitionEmitter {
 public:
  /// Emits code that finds the enabled moves in the `live` lanes. `known` must hold in all of these lanes.
  TransitionEmitter(Lanes& lanes, LaneStream& stream, Vector live, ir::Confinement known);

  /// Returns the live lanes whose state is not absorbing.
  Vector going_on() const { return changes_; }
  bool is_final_only_in_deadlock() const { return are_all_changes_; }

  struct Jump {
    Vector action, delay;
  };
  Jump begin_jump(Vector live);
  /// Makes the remaining choices and assigns the model's variables.
  void finish_jump(Vector live);

  /// Returns what the commands that may have been taken assign.
  const Assigned& assigned() const { return assigned_; }

 private:
  struct Weights {
    Shares branches;
    Vector improper;
  };

  /// A move, and the lanes that take it.
  struct Taken {
    ir::MoveId move;
    Vector lanes;
  };

  bool is_continuous() const { return model_.time == ir::Time::Continuous; }
  const ir::Command& command_of(ir::MoveId move) const { return std::get<ir::Command>(model_[move]); }
  const ir::Confinement& where_enabled(ir::MoveId command);
  Vector find_enabled(ir::MoveId move, Vector live);
  void weigh(ir::MoveId move, Vector reached);
  ir::Range range_of_weight(ir::MoveId move);
  ir::Range range_of_sum(const std::vector<ir::MoveId>& parts);
  Shares shares_of(const std::vector<ir::MoveId>& parts) const;
  Weights weights_of(ir::MoveId command);

  Vector could_change_state(ir::MoveId move);
  Vector could_change_state_if_enabled(ir::MoveId move);

  void choose_among_enabled(Vector live);
  std::vector<Masks> choose(const std::vector<Choice>& choices);
  void take_option(std::size_t option, Vector lanes);
  // The moves in one call must have disjoint lanes, so that they can share their draws.
  void take(const std::vector<Taken>& moves);
  void take_by_rate(const std::vector<Taken>& commands);
  void take_by_probability(const Taken& taken);
  void note_effects(const ir::Command& command);

  Lanes& lanes_;
  LaneStream& stream_;
  const ir::Model& model_;
  ir::Confinement known_;
  std::map<ir::MoveId, ir::Confinement> where_enabled_;
  Assigned assigned_;
  ir::Type weight_type_;
  /// At most one option is enabled in any state, so each is taken as soon as its guards have been evaluated.
  bool are_exclusive_;
  bool are_all_changes_ = true;
  Shares moves_;
  Shares options_;
  Vector changes_;
  Vector action_;
  PackedMasks taken_options_;  // Discrete time only: first the enabled options, then the chosen one.
  std::optional<Race> race_;   // Continuous time only.
  std::optional<Updates> updates_;
};

}  // namespace assay::jit
