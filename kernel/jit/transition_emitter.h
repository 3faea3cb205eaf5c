#pragma once

#include <map>
#include <vector>

#include "kernel/jit/choice.h"
#include "kernel/jit/packed_masks.h"

namespace assay::jit {

/// The counterpart of sim::Transitions, for one pass: all lanes evaluate all commands, and masks pick
/// what each of them takes.
class TransitionEmitter {
 public:
  /// Works out what is enabled in the `live` lanes.
  TransitionEmitter(Lanes& lanes, LaneStream& stream, Vector live);

  Vector is_final() const { return !changes_; }

  struct Jump {
    Vector action, delay;
  };
  Jump begin_jump(Vector live);
  /// Sets the model's variables.
  void finish_jump(Vector live);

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
  const ir::Command& command_of(const Taken& taken) const {
    return std::get<ir::Command>(model_[taken.move]);
  }
  Vector find_enabled(ir::MoveId move, Vector live);
  void weigh(ir::MoveId move, Vector reached);
  Shares shares_of(const std::vector<ir::MoveId>& parts) const;
  Weights weights_of(const ir::Command& command);
  Vector could_change_state(ir::MoveId move);
  Vector could_change_state(const ir::Command& command);

  void choose_among_enabled(Vector live);
  std::vector<Masks> choose(const std::vector<Choice>& choices);
  // No lane is in two of the moves given to one call, so they can share their draws.
  void take(const std::vector<Taken>& moves);
  void take_commands(const std::vector<Taken>& commands);
  void take_by_rate(const std::vector<Taken>& commands);
  void take_by_probability(const ir::Command& command, Vector lanes);
  void apply(const ir::Command& command, const Masks& branches, Vector lanes);
  void roll_dice(const ir::Command& command, const Masks& branches);

  Lanes& lanes_;
  LaneStream& stream_;
  const ir::Model& model_;
  ir::Type weight_type_;
  Shares moves_;
  Shares options_;
  Vector changes_;
  PackedMasks taken_options_;  // In discrete time: at first those enabled, then the one chosen.
  Masks race_winners_;         // In continuous time.

  struct Update {
    WideCell value;
    bool may_leave_range = false;
  };
  std::map<ir::VarId, Update> updates_;
};

}  // namespace assay::jit
