#pragma once

#include <map>

#include "kernel/smt/unrolling.h"

/// Encodes the LTL tableau along an unrolling, for bounded model checking. This is the encoding of Biere et
/// al. (2006), extended with ages for bounded operators.
namespace assay::smt {

/// Has one Boolean variable for each obligation and step, which says whether the obligation is pending there.
/// The constraints are only implications, so a solution may mark more obligations as pending than it needs.
class ObligationTerms {
 public:
  ObligationTerms(Solver& solver, const logic::Tableau& tableau);

  /// Asserts that the state satisfies its pending obligations, and creates the variables of the next step.
  void pass(const Unrolling::State& state);

  // These conditions are about the obligations that are pending after the last added step.
  z3::expr owes_no_goal() const;
  z3::expr owes_no_hypothesis() const;
  z3::expr owes_no_excuse() const;
  /// The condition for a loop back to that step: every obligation that is pending now was pending there, and
  /// no eventuality has been postponed in all steps since.
  z3::expr can_return_to(std::size_t step) const;

 private:
  class Algebra;
  struct Ledger {
    std::map<logic::Obligation, z3::expr> owed;
    std::map<logic::Promises, z3::expr> put_off;  // The eventualities postponed by the previous step.
  };

  z3::expr owes_none(const std::function<bool(logic::Obligation)>& is_meant) const;

  Session& session_;
  Solver& solver_;
  const logic::Tableau& tableau_;
  std::vector<Ledger> ledgers_;  // Indexed by step.
};

/// The common base of the algebras for Tableau::unfold that build Z3 terms in one unrolled state.
struct StateAlgebra {
  using Value = z3::expr;

  const Unrolling::State& state;

  Value constant(bool truth) const { return state.is_fault.ctx().bool_val(truth); }
  Value literal(std::uint32_t condition, bool sign) const {
    return sign ? state.conditions[condition] : negation(state.conditions[condition]);
  }
  static Value both(const Value& a, const Value& b) { return smt::both(a, b); }
  static Value either(const Value& a, const Value& b) { return smt::either(a, b); }
};

}  // namespace assay::smt
