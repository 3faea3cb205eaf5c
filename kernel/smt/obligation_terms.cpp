#include "kernel/smt/obligation_terms.h"

namespace assay::smt {

class ObligationTerms::Algebra : public StateAlgebra {
 public:
  Algebra(const Unrolling::State& now, Session& session, Ledger& later)
      : StateAlgebra{now}, session_(session), later_(later) {}

  Value next(logic::Obligation owed, logic::Promises put_off) {
    const Value is_owed = constant_for(later_.owed, owed);
    return put_off == 0 ? is_owed : is_owed && constant_for(later_.put_off, put_off);
  }

 private:
  template <class Key>
  Value constant_for(std::map<Key, Value>& known, const Key& key) {
    const auto found = known.find(key);
    return found != known.end() ? found->second : known.emplace(key, session_.fresh_truth()).first->second;
  }

  Session& session_;
  Ledger& later_;
};

ObligationTerms::ObligationTerms(Solver& solver, const logic::Tableau& tableau)
    : session_(solver.session()), solver_(solver), tableau_(tableau), ledgers_(1) {
  for (const std::uint32_t node : {tableau.hypothesis(), tableau.goal()})
    ledgers_.front().owed.emplace(logic::Obligation{node}, solver.context().bool_val(true));
}

void ObligationTerms::pass(const Unrolling::State& state) {
  Ledger later;
  Algebra algebra(state, session_, later);
  for (const auto& [obligation, is_owed] : ledgers_.back().owed)
    solver_.add(implies(is_owed, tableau_.unfold(obligation, algebra)));
  ledgers_.push_back(std::move(later));
}

z3::expr ObligationTerms::owes_no_goal() const {
  return owes_none([&](logic::Obligation owed) { return !tableau_[owed.node].is_hypothesis; });
}

z3::expr ObligationTerms::owes_no_hypothesis() const {
  return owes_none([&](logic::Obligation owed) { return tableau_[owed.node].is_hypothesis; });
}

z3::expr ObligationTerms::owes_no_excuse() const {
  return owes_none([&](logic::Obligation owed) { return tableau_.excuses_fault(owed); });
}

z3::expr ObligationTerms::owes_none(const std::function<bool(logic::Obligation)>& is_meant) const {
  z3::expr none = session_.context().bool_val(true);
  for (const auto& [obligation, is_owed] : ledgers_.back().owed) {
    if (is_meant(obligation)) rebind(none, both(none, !is_owed));
  }
  return none;
}

z3::expr ObligationTerms::can_return_to(std::size_t step) const {
  z3::context& context = session_.context();
  z3::expr can = context.bool_val(true);
  const auto& then = ledgers_[step].owed;
  for (const auto& [obligation, is_owed] : ledgers_.back().owed)
    rebind(can, both(can, then.contains(obligation) ? implies(is_owed, then.at(obligation)) : !is_owed));
  for (const auto& [promise, ignored] : ledgers_.back().put_off) {
    z3::expr always = context.bool_val(true);
    for (const Ledger& ledger : std::span(ledgers_).subspan(step + 1))
      rebind(always, both(always, ledger.put_off.contains(promise) ? ledger.put_off.at(promise)
                                                                   : context.bool_val(false)));
    rebind(can, both(can, negation(always)));
  }
  return can;
}

}  // namespace assay::smt
