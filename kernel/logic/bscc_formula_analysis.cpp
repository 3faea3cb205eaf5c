#include "kernel/logic/bscc_formula_analysis.h"

#include "kernel/support/errors.h"

namespace assay::logic {

using ir::ExprId;
using NnfTermKind = NnfTerm::Kind;

BsccFormulaAnalysis::Facts BsccFormulaAnalysis::facts(NnfTermId id) {
  if (const auto known = facts_.find(id); known != facts_.end()) return known->second;
  return facts_[id] = derive(id);
}

BsccFormulaAnalysis::Facts BsccFormulaAnalysis::derive(NnfTermId id) {
  const NnfTerm term = terms_[id];
  if (term.kind == NnfTermKind::Constant) return facts_of_condition(pool_.boolean(id == NnfTermId::True));
  if (term.kind == NnfTermKind::Literal) return facts_of_condition(term.condition);
  const Facts a = facts(term.first);
  const Facts b = facts(term.second);
  const bool is_present = a.condition && b.condition;
  const bool is_bounded = term.steps != ir::infinity;
  switch (term.kind) {
    case NnfTermKind::And:
      if (is_present) return facts_of_condition(pool_.both(*a.condition, *b.condition));
      return {
          pool_.both(a.always, b.always),
          pool_.either(pool_.both(a.always, b.infinitely_often), pool_.both(a.infinitely_often, b.always)),
          pool_.both(a.may_be_fulfilled, b.may_be_fulfilled)};
    case NnfTermKind::Or:
      if (is_present) return facts_of_condition(pool_.either(*a.condition, *b.condition));
      return {pool_.either(a.always, b.always), pool_.either(a.infinitely_often, b.infinitely_often),
              pool_.either(a.may_be_fulfilled, b.may_be_fulfilled)};
    case NnfTermKind::Next: return {a.always, a.infinitely_often, a.may_be_fulfilled};
    case NnfTermKind::Until: {
      if (is_bounded) return {b.always, b.infinitely_often, b.may_be_fulfilled};
      const Facts unbroken = facts(terms_.either(term.first, term.second));
      return {pool_.both(unbroken.always, b.infinitely_often), b.infinitely_often, b.may_be_fulfilled};
    }
    case NnfTermKind::Release: {
      const Facts released = facts(terms_.both(term.first, term.second));
      return {b.always, pool_.either(b.always, released.infinitely_often),
              is_bounded ? b.may_be_fulfilled : released.may_be_fulfilled};
    }
    case NnfTermKind::Constant:
    case NnfTermKind::Literal:
    case NnfTermKind::Lookahead: break;
  }
  unreachable();
}

BsccFormulaAnalysis::Facts BsccFormulaAnalysis::facts_of_condition(ExprId condition) {
  const ExprId sometimes = occurs(condition);
  return {pool_.negation(occurs(pool_.negation(condition))), sometimes, sometimes, condition};
}

ExprId BsccFormulaAnalysis::occurs(ExprId condition) {
  if (pool_.constant_value(condition)) return condition;
  const auto [entry, is_new] = occurrences_.try_emplace(condition);
  if (is_new) entry->second = model_.add({"occurs", ir::Type::Bool, {0, 1}});
  return model_.read(entry->second);
}

std::vector<ir::BsccOccurrence> BsccFormulaAnalysis::occurrences() const {
  std::vector<ir::BsccOccurrence> result;
  result.reserve(occurrences_.size());
  for (const auto& [condition, variable] : occurrences_) result.push_back({condition, variable});
  return result;
}

}  // namespace assay::logic
