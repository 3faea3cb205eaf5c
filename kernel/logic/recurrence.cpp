#include "kernel/logic/recurrence.h"

#include "kernel/base/errors.h"

namespace assay::logic {

using ir::ExprId;
using Kind = Term::Kind;

Recurrence::Facts Recurrence::facts(TermId id) {
  if (const auto known = facts_.find(id); known != facts_.end()) return known->second;
  return facts_[id] = derive(id);
}

Recurrence::Facts Recurrence::derive(TermId id) {
  const Term term = terms_[id];
  if (term.kind == Kind::Constant) return of_condition(pool_.boolean(id == TermId::True));
  if (term.kind == Kind::Literal) return of_condition(term.condition);
  const Facts a = facts(term.first);
  const Facts b = facts(term.second);
  const bool is_present = a.condition && b.condition;
  const bool is_bounded = term.steps != ir::infinity;
  switch (term.kind) {
    case Kind::And:
      if (is_present) return of_condition(pool_.both(*a.condition, *b.condition));
      return {pool_.both(a.always, b.always),
              pool_.either(pool_.both(a.always, b.recurs), pool_.both(a.recurs, b.always)),
              pool_.both(a.settles, b.settles)};
    case Kind::Or:
      if (is_present) return of_condition(pool_.either(*a.condition, *b.condition));
      return {pool_.either(a.always, b.always), pool_.either(a.recurs, b.recurs),
              pool_.either(a.settles, b.settles)};
    case Kind::Next: return {a.always, a.recurs, a.settles};
    case Kind::Until: {
      if (is_bounded) return {b.always, b.recurs, b.settles};
      const Facts unbroken = facts(terms_.either(term.first, term.second));
      return {pool_.both(unbroken.always, b.recurs), b.recurs, b.settles};
    }
    case Kind::Release: {
      const Facts released = facts(terms_.both(term.first, term.second));
      return {b.always, pool_.either(b.always, released.recurs), is_bounded ? b.settles : released.settles};
    }
    case Kind::Constant:
    case Kind::Literal:
    case Kind::Preview: break;
  }
  unreachable();
}

Recurrence::Facts Recurrence::of_condition(ExprId condition) {
  const ExprId sometimes = occurs(condition);
  return {pool_.negation(occurs(pool_.negation(condition))), sometimes, sometimes, condition};
}

ExprId Recurrence::occurs(ExprId condition) {
  if (pool_.constant_value(condition)) return condition;
  const auto [entry, is_new] = occurrences_.try_emplace(condition);
  if (is_new) entry->second = model_.add({"occurs", ir::Type::Bool, {0, 1}});
  return model_.read(entry->second);
}

std::vector<ir::Sighting> Recurrence::sightings() const {
  std::vector<ir::Sighting> sightings;
  sightings.reserve(occurrences_.size());
  for (const auto& [condition, variable] : occurrences_) sightings.push_back({condition, variable});
  return sightings;
}

}  // namespace assay::logic
