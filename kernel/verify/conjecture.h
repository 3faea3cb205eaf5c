#pragma once

#include "kernel/verify/task.h"

namespace assay::verify {

/// That every run of the model which meets the hypothesis has the property, or that some run does.
struct Conjecture {
  SharedModel model;
  logic::Clause hypothesis, property;
  bool is_existential = false;
  Engine engine = Engine::Auto;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
  std::vector<ir::VarId> pinned;  ///< Each part gives them their initial values.
  logic::Origin origin = logic::Origin::Initial;
  /// Whether "holds" is withheld if a run faults and the property does not speak of that, or if there is no
  /// run.
  bool is_wary = true;
  /// It is existential and its property is `true`. It may hold with no witness, by a run that never repeats.
  bool asks_only_for_run = false;
  /// It is taken on trust, and may be far too large to decide. So it gets only a few seconds' search for a
  /// counterexample.
  bool is_trial = false;
  /// If the property holds, it is also asked whether this condition ever does.
  std::optional<ir::ExprId> trigger;

  /// For a model with moves, which has no fault of its own: the variable by which the clauses speak of one.
  std::optional<ir::VarId> fault;
  std::optional<std::uint64_t> depth;  ///< If it is known to need just that much, whatever the budget is.

  /// The search for what would settle it. Throws InputError.
  logic::Problem problem() const;
};

}  // namespace assay::verify
