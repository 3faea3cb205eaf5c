#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernel/sim/commands.h"

namespace assay::sim {

/// Defines the semantics of one step of a DTMC or CTMC: which moves are enabled in a state, how one is
/// sampled, and which successors exist. For a CTMC this is Gillespie's direct method. Every method may throw
/// RunError.
class Transitions {
 public:
  explicit Transitions(const ir::Model& model);

  /// Computes the enabled moves and their weights. The other methods refer to this state.
  void enter(ir::StateView state);
  /// Returns the current state, including the model's derived values.
  ir::StateView state() const { return state_; }

  /// Returns true if no move is enabled, or if no enabled move would change the state.
  bool is_final() const;

  struct Jump {
    ir::MoveId option;
    ir::ActionId action;
    double delay;  ///< Always 1 in discrete time.
  };
  /// Samples the option and the delay, which is the first half of a step. Some move must be enabled.
  Jump begin_jump(Stream& stream) const;
  /// Makes the remaining random choices of the step, and appends the assignments to `changes`.
  void finish_jump(ir::MoveId move, Stream& stream, std::vector<Setting>& changes) const;

  /// Receives a successor and its probability, or its rate in continuous time. Returns whether to continue.
  using Visit = std::function<bool(ir::StateView successor, double weight)>;
  /// Visits every transition, so a successor may appear more than once. Returns false if the visitor stopped
  /// the enumeration, or if an update has random variables and so cannot be enumerated.
  bool for_each_successor(const Visit& visit) const {
    return for_each_successor(model_.options.parts, visit);
  }
  /// Looks for a transition to a state that agrees with `successor` on the declared variables. If there is
  /// one, it fills in the other variables and returns the action.
  std::optional<ir::ActionId> complete(std::span<ir::Value> successor) const;

 private:
  bool is_continuous() const { return model_.time == ir::Time::Continuous; }
  bool find_enabled(ir::MoveId move);
  bool for_each_successor(const std::vector<ir::MoveId>& options, const Visit& visit) const;
  double weigh(ir::MoveId move);
  std::vector<Share> shares_of(const std::vector<ir::MoveId>& parts) const;
  std::size_t choose(std::span<const Share> shares, Stream& stream) const;
  bool could_change_state(ir::MoveId move) const;

  const ir::Model& model_;
  Commands commands_;
  ir::StateView state_;
  ir::State with_derived_;
  std::vector<ir::VarId> transients_;
  std::vector<Share> moves_;
  std::vector<Share> options_;
};

}  // namespace assay::sim
