#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernel/simulation/command_evaluator.h"

/// A *move* is a command, or a choice or synchronisation of other moves, which are its *parts* (see
/// ir::Move). The *options* are the top-level moves, among which a step chooses. A *jump* is the transition
/// that the step makes.
namespace assay::simulation {

/// Defines the semantics of one step of a DTMC or CTMC: which moves are enabled in a state, how one is
/// sampled, and which successors exist. For a CTMC this is Gillespie's direct method. Every method may throw
/// RunError.
class TransitionEvaluator {
 public:
  /// Throws InputError for a Markov automaton to which maximal progress has not been applied.
  TransitionEvaluator(const ir::Model& model, const ir::GuardedCommands& commands);

  /// Computes the enabled moves and their weights. The other methods refer to this state.
  void enter_state(ir::StateView state);
  /// Like `enter_state`, but evaluates only one move. Then only `state` and `alternatives_of` are valid.
  void enter_state_for(ir::MoveId move, ir::StateView state);
  /// Returns the current state, including the model's derived values.
  ir::StateView state() const { return state_; }

  std::span<const WeightedAlternative> options() const { return options_; }
  std::vector<WeightedAlternative> alternatives_of(const std::vector<ir::MoveId>& parts) const;

  /// Returns true if no move is enabled, or if no enabled move would change the state.
  bool is_absorbing() const;

  struct Jump {
    ir::MoveId option;
    ir::ActionId action;
    double delay;  ///< Always 1 in discrete time.
  };
  /// Samples the option and the delay, which is the first half of a step. Some move must be enabled.
  Jump begin_jump(RandomStream& stream) const;
  /// Makes the remaining random choices of the step, and appends the assignments to `changes`.
  void finish_jump(ir::MoveId move, RandomStream& stream, std::vector<VariableValue>& changes) const;

  /// Receives a successor and its probability, or its rate in continuous time. Returns whether to continue.
  using SuccessorVisitor = std::function<bool(ir::StateView successor, double weight)>;
  /// Visits every transition, so a successor may appear more than once. Returns false if the visitor stopped
  /// the enumeration, or if an update has random variables and so cannot be enumerated.
  bool for_each_successor(const SuccessorVisitor& visit) const {
    return for_each_successor(commands_.choices.parts, visit);
  }
  /// Looks for a transition to a state that agrees with `successor` on the declared variables. If there is
  /// one, it fills in the other variables and returns the action.
  std::optional<ir::ActionId> complete_successor(std::span<ir::Value> successor) const;

 private:
  bool is_continuous() const { return commands_.time == ir::Time::Continuous; }
  void set_state(ir::StateView state);
  bool find_enabled(ir::MoveId move);
  bool for_each_successor(const std::vector<ir::MoveId>& options, const SuccessorVisitor& visit) const;
  double compute_weight(ir::MoveId move);
  std::size_t choose(std::span<const WeightedAlternative> alternatives, RandomStream& stream) const;
  bool could_change_state(ir::MoveId move) const;

  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  CommandEvaluator evaluator_;
  ir::StateView state_;
  ir::State with_derived_;
  std::vector<ir::VarId> transients_;
  std::vector<WeightedAlternative> moves_;
  std::vector<WeightedAlternative> options_;
};

}  // namespace assay::simulation
