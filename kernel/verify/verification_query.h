#pragma once

#include "kernel/verify/verification_task.h"

/// The statement that one verification task proves or refutes.
namespace assay::verify {

/// States that every run of the model that satisfies the hypothesis has the property. If it is existential,
/// it states that some such run has.
struct VerificationQuery {
  SharedModel model;
  logic::AnnotatedFormula hypothesis, property;
  bool is_existential = false;
  EngineKind engine = EngineKind::Auto;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
  std::vector<ir::VarId> fixed_variables;  ///< Each TaskPart gives these variables their initial values.
  logic::SearchOrigin origin = logic::SearchOrigin::Initial;
  /// Whether to withhold "holds" if a run faults and the property does not mention `fault`, or if no run
  /// satisfies the hypothesis.
  bool checks_faults_and_vacuity = true;
  /// The query is existential and its property is `true`. It may hold without a witness, if the run that is
  /// found never repeats a state.
  bool is_non_vacuity_check = false;
  /// The statement is trusted, and may be far too large to decide. So it gets only a search of a few seconds
  /// for a counterexample.
  bool is_quick_check = false;
  /// If the property holds, the verifier also checks whether this condition is reachable.
  std::optional<ir::ExprId> trigger;

  /// A model with moves has no fault variable of its own. This is the variable that the formulas use for it.
  std::optional<ir::VarId> fault;
  /// If the needed depth is known, it replaces that of the budget.
  std::optional<std::uint64_t> depth;

  /// Returns the search for a counterexample, or for an example if the query is existential. Throws
  /// InputError.
  logic::SearchProblem problem() const;
};

}  // namespace assay::verify
