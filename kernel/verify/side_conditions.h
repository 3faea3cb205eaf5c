#pragma once

#include "kernel/verify/conjecture.h"

/// What the rules of an argument need, other than a conjecture. Each function throws InputError.
namespace assay::verify {

/// That the property follows from the hypothesis by logic alone, whatever the model does within the ranges of
/// its variables.
std::unique_ptr<Task> make_entailment(const Conjecture& conjecture);

/// That each state which meets the condition and the hypothesis is, for all that the conjecture can tell, an
/// initial state which meets the hypothesis.
std::unique_ptr<Task> make_restart_check(const Conjecture& conjecture, ir::ExprId condition);

/// One of two models whose traces are compared.
struct View {
  SharedModel model;
  logic::Clause hypothesis;  ///< About state 0.
  std::vector<ir::VarId> variables;
  logic::Clause formula;  ///< Its conditions are compared too, in the order in which they are written.
};

/// That the abstract model has each trace of the concrete one, faults included. The views must be of one
/// shape.
std::unique_ptr<Task> make_inclusion(View concrete, const View& abstract);

/// Whether they differ in nothing but their conditions.
bool have_one_shape(const logic::Formula& a, const logic::Formula& b);
std::vector<ir::ExprId> conditions_in(const logic::Formula& formula);

}  // namespace assay::verify
