#pragma once

#include <map>

#include "kernel/smt/unrolling.h"

namespace assay::smt {

/// The tableau along an unrolling: a constant for each obligation and step says whether the run owes it
/// there. Owing more is always allowed. This is the encoding of Biere et al. (2006), with ages for bounded
/// operators.
class ObligationTerms {
 public:
  ObligationTerms(Solver& solver, const logic::Tableau& tableau);

  /// Holds the next state to what is owed in it.
  void pass(const Unrolling::State& state);

  // About what is owed after the states that have been passed.
  z3::expr owes_no_goal() const;
  z3::expr owes_no_hypothesis() const;
  z3::expr owes_no_excuse() const;
  /// It is no more than was owed at that step, and no promise has been put off all the time since.
  z3::expr can_return_to(std::size_t step) const;

 private:
  class Algebra;
  struct Ledger {
    std::map<logic::Obligation, z3::expr> owed;
    std::map<logic::Promises, z3::expr> put_off;  // On the way here.
  };

  z3::expr owes_none(const std::function<bool(logic::Obligation)>& is_meant) const;

  Session& session_;
  Solver& solver_;
  const logic::Tableau& tableau_;
  std::vector<Ledger> ledgers_;  // By step.
};

/// What the algebras over an unrolling have in common.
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
