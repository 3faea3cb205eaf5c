#pragma once

#include "kernel/verify/verification_query.h"

/// Tasks for the side conditions of the proof rules of an *argument* (a structured proof). A side condition
/// is something that must be shown before a rule may be applied; docs/reference/arguments.md describes the
/// rules. Each function that makes a task throws InputError.
///
/// The *hypothesis* is the conjunction of the assumptions. A *fault* is a run-time error of the model, which
/// ends the run.
namespace assay::verify {

/// Checks that the property follows from the hypothesis by logic alone, whatever the model does within the
/// ranges of its variables.
std::unique_ptr<VerificationTask> make_entailment(const VerificationQuery& query);

/// For an induction over *rounds*, which are the stretches of a run between the states that satisfy
/// `condition`: checks that a round ends only in states from which a run could also start. That is, each
/// state that satisfies `condition` and the hypothesis must equal some initial state that satisfies the
/// hypothesis. Only the variables that a later step may read are compared.
std::unique_ptr<VerificationTask> make_restart_check(const VerificationQuery& query, ir::ExprId condition);

/// One of the two models whose traces are compared, and what is observed of it.
struct TraceView {
  SharedModel model;
  logic::AnnotatedFormula hypothesis;  ///< It constrains state 0.
  std::vector<ir::VarId> variables;
  /// Its conditions are compared too, in the order in which they are written.
  logic::AnnotatedFormula formula;
};

/// Checks that the abstract model has every trace of the concrete one, including faults. The two views must
/// have the same shape.
std::unique_ptr<VerificationTask> make_inclusion(TraceView concrete, const TraceView& abstract);

/// Whether the formulas differ only in their atomic conditions.
bool have_same_shape(const logic::Formula& a, const logic::Formula& b);
std::vector<ir::ExprId> conditions_in(const logic::Formula& formula);

}  // namespace assay::verify
