#pragma once

#include <optional>
#include <vector>

#include "kernel/simulation/transition_evaluator.h"

namespace assay::simulation {

/// One random choice within a step, as a partition of the values of its uniform real U.
struct Decision {
  struct Outcome {
    std::uint32_t alternative;
    /// The outcome occurs if U is below this, and not below the previous one. In continuous time this holds
    /// only up to rounding.
    double cumulative_probability;
  };
  std::vector<Outcome> outcomes;
};

/// Presents a step of a DTMC or CTMC as a tree of decisions, with one decision for each draw that
/// TransitionEvaluator would make to choose something. The first decision picks an *option*, which is one of
/// the model's top-level moves. Later ones pick commands and branches within it. jit/transition_table.h
/// stores these trees. Updates must not have random variables. Every method may throw RunError.
class StepDecisions {
 public:
  explicit StepDecisions(const ir::Model& model);

  /// Enters the state, and returns the choice of an option. That decision has no outcome in a deadlock. In
  /// discrete time it needs no draw if it has only one outcome.
  Decision choice_of_option(ir::StateView state);
  /// The evaluator is in the state of the last `choice_of_option`.
  const TransitionEvaluator& evaluator() const { return transitions_; }

  /// Takes an option that is enabled in the state, with the given alternatives for its first decisions.
  /// Returns the next decision. If there is none, `state` becomes the successor.
  std::optional<Decision> follow(std::span<ir::Value> state, std::size_t option,
                                 std::span<const std::uint32_t> alternatives);

 private:
  bool take(ir::MoveId move);
  std::optional<std::size_t> choose(std::span<const WeightedAlternative> alternatives,
                                    bool are_probabilities);

  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  TransitionEvaluator transitions_;
  CommandEvaluator evaluator_;
  std::vector<ir::VarId> transients_;
  // The progress of `follow`.
  std::span<const std::uint32_t> given_;
  std::vector<VariableValue> changes_;
  Decision next_decision_;
};

}  // namespace assay::simulation
