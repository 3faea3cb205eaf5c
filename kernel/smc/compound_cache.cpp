#include "kernel/smc/compound_cache.h"

#include <algorithm>

#include "kernel/ir/rewriting.h"

namespace assay::smc {

const frontends::CompoundExpression& CompoundCache::at(const QuerySet& query_set, std::size_t instance) {
  if (const std::size_t first = query_set.first_filter_instance(instance); first != instance)
    at(query_set, first);
  if (const frontends::CompoundExpression* known = find(query_set, instance)) return *known;
  return entries_.emplace(instance, fold_initial_state(query_set.lower_compound(instance)))
      .first->second.expression;
}

const frontends::CompoundExpression* CompoundCache::find(const QuerySet& query_set,
                                                         std::size_t instance) const {
  if (const auto own = entries_.find(instance); own != entries_.end()) return &own->second.expression;
  const auto first = entries_.find(query_set.first_filter_instance(instance));
  return first != entries_.end() && !first->second.reads_state ? &first->second.expression : nullptr;
}

/// Replaces each state variable in the expression by its initial value, so that the model need not be kept.
/// An expression that reads an array keeps its model.
CompoundCache::Entry CompoundCache::fold_initial_state(frontends::CompoundExpression original) {
  const ir::ExprPool& from = original.model.expressions;
  Entry entry{.reads_state = false};
  frontends::CompoundExpression& folded = entry.expression;
  std::map<ir::VarId, ir::ExprId> terms;
  for (const ir::VarId term : original.terms)
    terms[term] = folded.add_term(original.model[term].type == ir::Type::Bool);

  bool reads_array = false;
  std::map<ir::ExprId, ir::ExprId> copies;
  ir::ExprMapping copy = [&](ir::ExprId id) {
    if (const auto known = copies.find(id); known != copies.end()) return known->second;
    const ir::Expr& expr = from[id];
    if (std::holds_alternative<ir::Element>(expr.node)) {
      reads_array = true;
      return folded.model.expressions.constant(expr.type, 0);
    }
    const auto* read = std::get_if<ir::Read>(&expr.node);
    if (read == nullptr) return copies[id] = rebuild_node(from, id, folded.model.expressions, copy);
    if (const auto term = terms.find(read->variable); term != terms.end()) return term->second;
    entry.reads_state = true;
    return folded.model.expressions.constant(expr.type, original.model[read->variable].initial);
  };
  folded.value = copy(original.value);
  return reads_array ? Entry{std::move(original)} : std::move(entry);
}

}  // namespace assay::smc
