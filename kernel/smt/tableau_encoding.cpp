#include "kernel/smt/tableau_encoding.h"

namespace assay::smt {

class TableauEncoding::Algebra : public StateAlgebra {
 public:
  Algebra(const Unrolling::UnrolledState& now, Z3Session& session, StepVariables& later)
      : StateAlgebra{now}, session_(session), later_(later) {}

  Value next(logic::Obligation required, logic::AcceptanceSet postponed) {
    const Value is_pending = constant_for(later_.pending, required);
    return postponed == 0 ? is_pending : is_pending && constant_for(later_.postponed, postponed);
  }

 private:
  template <class Key>
  Value constant_for(std::map<Key, Value>& known, const Key& key) {
    const auto found = known.find(key);
    return found != known.end() ? found->second : known.emplace(key, session_.fresh_bool()).first->second;
  }

  Z3Session& session_;
  StepVariables& later_;
};

TableauEncoding::TableauEncoding(FloatingPointSolver& solver, const logic::Tableau& tableau)
    : session_(solver.session()), solver_(solver), tableau_(tableau), steps_(1) {
  for (const std::uint32_t node : {tableau.hypothesis(), tableau.goal()})
    steps_.front().pending.emplace(logic::Obligation{node}, solver.context().bool_val(true));
}

void TableauEncoding::add_step(const Unrolling::UnrolledState& state) {
  StepVariables later;
  Algebra algebra(state, session_, later);
  for (const auto& [obligation, is_pending] : steps_.back().pending)
    solver_.add(implies(is_pending, tableau_.unfold(obligation, algebra)));
  steps_.push_back(std::move(later));
}

z3::expr TableauEncoding::no_goal_pending() const {
  return none_pending([&](logic::Obligation required) { return !tableau_[required.node].is_hypothesis; });
}

z3::expr TableauEncoding::no_hypothesis_pending() const {
  return none_pending([&](logic::Obligation required) { return tableau_[required.node].is_hypothesis; });
}

z3::expr TableauEncoding::no_fault_cover_pending() const {
  return none_pending([&](logic::Obligation required) { return tableau_.covers_fault(required); });
}

z3::expr TableauEncoding::none_pending(const std::function<bool(logic::Obligation)>& is_selected) const {
  z3::expr none = session_.context().bool_val(true);
  for (const auto& [obligation, is_pending] : steps_.back().pending) {
    if (is_selected(obligation)) rebind(none, both(none, !is_pending));
  }
  return none;
}

z3::expr TableauEncoding::loop_condition(std::size_t step) const {
  z3::context& context = session_.context();
  z3::expr condition = context.bool_val(true);
  const auto& then = steps_[step].pending;
  for (const auto& [obligation, is_pending] : steps_.back().pending)
    rebind(condition, both(condition, then.contains(obligation) ? implies(is_pending, then.at(obligation))
                                                                : !is_pending));
  for (const auto& [acceptance_bit, ignored] : steps_.back().postponed) {
    z3::expr always = context.bool_val(true);
    for (const StepVariables& variables : std::span(steps_).subspan(step + 1))
      rebind(always, both(always, variables.postponed.contains(acceptance_bit)
                                      ? variables.postponed.at(acceptance_bit)
                                      : context.bool_val(false)));
    rebind(condition, both(condition, negation(always)));
  }
  return condition;
}

}  // namespace assay::smt
