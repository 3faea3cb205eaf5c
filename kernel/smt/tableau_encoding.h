#pragma once

#include <map>

#include "kernel/smt/unrolling.h"

/// Encodes the LTL tableau along an unrolling, for bounded model checking. This is the encoding of Biere et
/// al. (2006), extended for bounded operators.
///
/// An *obligation* is a subformula that the rest of the run must satisfy, with its age in steps. For example,
/// `a U b` in a state without b leaves the obligation `a U b` *pending* for the next state, and so
/// *postpones* the eventuality b. An *unrolling* is the list of the states of a run, as Z3 terms. A *fault*
/// is a run-time error of the model, which ends the run.
namespace assay::smt {

/// Has one Boolean variable for each obligation and step, which says whether the obligation is pending there.
/// The constraints are only implications, so a solution may mark more obligations as pending than it needs.
class TableauEncoding {
 public:
  TableauEncoding(FloatingPointSolver& solver, const logic::Tableau& tableau);

  /// Asserts that the state satisfies its pending obligations, and creates the variables of the next step.
  void add_step(const Unrolling::UnrolledState& state);

  // These conditions are about the obligations that are pending after the last added step.
  z3::expr no_goal_pending() const;
  z3::expr no_hypothesis_pending() const;
  /// No pending obligation is an Until of the goal (the formula that is sought) that mentions `fault`.
  z3::expr no_fault_cover_pending() const;
  /// The condition for a loop back to that step: every obligation that is pending now was pending there, and
  /// no eventuality has been postponed in all steps since.
  z3::expr loop_condition(std::size_t step) const;

 private:
  class Algebra;
  struct StepVariables {
    std::map<logic::Obligation, z3::expr> pending;
    std::map<logic::AcceptanceSet, z3::expr> postponed;  // The eventualities postponed by the previous step.
  };

  z3::expr none_pending(const std::function<bool(logic::Obligation)>& is_selected) const;

  Z3Session& session_;
  FloatingPointSolver& solver_;
  const logic::Tableau& tableau_;
  std::vector<StepVariables> steps_;  // Indexed by step.
};

/// Tableau::unfold expands a subformula by calling the operations of an *algebra*, which builds the result.
/// This is the common base of the algebras that build Z3 terms in one unrolled state. Each adds its own
/// `next`.
struct StateAlgebra {
  using Value = z3::expr;

  const Unrolling::UnrolledState& state;

  Value constant(bool truth) const { return state.is_fault.ctx().bool_val(truth); }
  Value literal(std::uint32_t condition, bool sign) const {
    return sign ? state.conditions[condition] : negation(state.conditions[condition]);
  }
  static Value both(const Value& a, const Value& b) { return smt::both(a, b); }
  static Value either(const Value& a, const Value& b) { return smt::either(a, b); }
};

}  // namespace assay::smt
