#pragma once

#include "kernel/verify/verification_task.h"

/// The statement that one verification task proves or refutes.
///
/// The *hypothesis* is the conjunction of all assumptions, as an LTL formula. A *fault* is a run-time error
/// of the model, such as a value outside its range, and it ends the run. A proof is *vacuous* if no run
/// satisfies the hypothesis.
namespace assay::verify {

/// States that every run of the model that satisfies the hypothesis also satisfies the property. If
/// `is_existential` is set, it states that at least one such run does.
struct VerificationQuery {
  SharedModel model;
  logic::AnnotatedFormula hypothesis, property;
  bool is_existential = false;
  EngineKind engine = EngineKind::Auto;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
  /// The variables of a case split. Each part of the task (a TaskPart) gives one value for each of them (its
  /// `fixed_values`), and covers only the runs that have those values in state 0.
  std::vector<ir::VarId> fixed_variables;
  logic::SearchOrigin origin = logic::SearchOrigin::Initial;
  /// Whether to withhold "holds" if a run faults and the property does not mention `fault`, or if no run
  /// satisfies the hypothesis.
  bool checks_faults_and_vacuity = true;
  /// The query only asks whether some run satisfies the hypothesis: it is existential and its property is
  /// `true`. It may hold without a *witness* (an example run that can be replayed), if the run that is found
  /// never repeats a state.
  bool is_non_vacuity_check = false;
  /// A *quick check* tests a claim that an argument (a structured proof) accepts without proof, and that may
  /// be far too large to decide. It searches for a counterexample for only a few seconds, or samples only
  /// short runs.
  bool is_quick_check = false;
  /// The condition that makes the property apply, such as the `a` in `whenever a then b`. If the property
  /// holds, the verifier also checks whether this condition is reachable.
  std::optional<ir::ExprId> trigger;

  /// A model of guarded commands has no variable that marks a fault. This is the variable that the formulas
  /// use for that purpose.
  std::optional<ir::VarId> fault;
  /// If the needed depth is known, it replaces that of the budget.
  std::optional<std::uint64_t> depth;

  /// Returns the search for a counterexample, or for an example if the query is existential. Throws
  /// InputError.
  logic::SearchProblem problem() const;
};

}  // namespace assay::verify
