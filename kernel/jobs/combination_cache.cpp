#include "kernel/jobs/combination_cache.h"

#include <algorithm>

#include "kernel/ir/rewriting.h"

namespace assay::jobs {

const front::Combination& CombinationCache::at(const CheckSubject& subject, std::size_t place) {
  if (const std::size_t first = subject.first_place_of(place); first != place) at(subject, first);
  if (const front::Combination* known = find(subject, place)) return *known;
  return entries_.emplace(place, compact(subject.combine(place))).first->second.combination;
}

const front::Combination* CombinationCache::find(const CheckSubject& subject, std::size_t place) const {
  if (const auto own = entries_.find(place); own != entries_.end()) return &own->second.combination;
  const auto first = entries_.find(subject.first_place_of(place));
  return first != entries_.end() && !first->second.reads_state ? &first->second.combination : nullptr;
}

/// Replaces each state variable in the expression by its initial value, so that the model need not be kept.
/// An expression that reads an array keeps its model.
CombinationCache::Entry CombinationCache::compact(front::Combination whole) {
  const ir::ExprPool& from = whole.model.expressions;
  Entry entry{.reads_state = false};
  front::Combination& small = entry.combination;
  std::map<ir::VarId, ir::ExprId> terms;
  for (const ir::VarId term : whole.terms)
    terms[term] = small.add_term(whole.model[term].type == ir::Type::Bool);

  bool reads_array = false;
  std::map<ir::ExprId, ir::ExprId> copies;
  ir::Replacement copy = [&](ir::ExprId id) {
    if (const auto known = copies.find(id); known != copies.end()) return known->second;
    const ir::Expr& expr = from[id];
    if (std::holds_alternative<ir::Element>(expr.node)) {
      reads_array = true;
      return small.model.expressions.constant(expr.type, 0);
    }
    const auto* read = std::get_if<ir::Read>(&expr.node);
    if (read == nullptr) return copies[id] = remake(from, id, small.model.expressions, copy);
    if (const auto term = terms.find(read->variable); term != terms.end()) return term->second;
    entry.reads_state = true;
    return small.model.expressions.constant(expr.type, whole.model[read->variable].initial);
  };
  small.value = copy(whole.value);
  return reads_array ? Entry{std::move(whole)} : std::move(entry);
}

}  // namespace assay::jobs
