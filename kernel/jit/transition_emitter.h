#pragma once

#include <map>
#include <vector>

#include "kernel/jit/packed_masks.h"
#include "kernel/jit/updates.h"
#include "kernel/jit/vigilance.h"

namespace assay::jit {

/// The counterpart of sim::Transitions, for one step: all lanes evaluate all commands that what is known of
/// them does not rule out, and masks pick what each of them takes.
class TransitionEmitter {
 public:
  /// Works out what is enabled in the `live` lanes, in all of which `known` holds.
  TransitionEmitter(Lanes& lanes, LaneStream& stream, Vector live, ir::Confinement known);

  /// Those of them whose state is not final.
  Vector going_on() const { return changes_; }
  bool is_final_only_in_deadlock() const { return are_all_changes_; }

  struct Jump {
    Vector action, delay;
  };
  Jump begin_jump(Vector live);
  /// Sets the model's variables.
  void finish_jump(Vector live);

  /// By any command that may have been taken.
  const Assigned& assigned() const { return assigned_; }

 private:
  struct Weights {
    Shares branches;
    Vector improper;
  };

  /// A move, and the lanes that are taking it.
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
  // No lane is in two of the moves given to one call, so they can share their draws.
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
  /// There is no choice of option to make, so each is taken as soon as its guards are known.
  bool are_exclusive_;
  bool are_all_changes_ = true;
  Shares moves_;
  Shares options_;
  Vector changes_;
  Vector action_;
  PackedMasks taken_options_;  // In discrete time: at first those enabled, then the one chosen.
  std::optional<Race> race_;   // In continuous time.
  std::optional<Updates> updates_;
};

}  // namespace assay::jit
