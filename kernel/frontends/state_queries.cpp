#include "kernel/frontends/state_queries.h"

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::frontends {

using logic::FilterOperator;

void check_filter_operand(FilterOperator filter, ir::Type type, const Span& span) {
  using enum FilterOperator;
  if ((filter == All || filter == Any || filter == Count) && type != ir::Type::Bool)
    reject(span, "this filter takes truth values, not numbers");
  if ((filter == Minimum || filter == Maximum || filter == Mean || filter == Sum) && type == ir::Type::Bool)
    reject(span, "this filter takes numbers, not truth values");
}

bool combines_states(FilterOperator filter) {
  using enum FilterOperator;
  return filter != None && filter != Print && filter != PrintAll;
}

ir::Type type_of_value(const logic::Query& query, const ir::ExprPool& pool) {
  if (const auto* expression = std::get_if<logic::StateExpression>(&query.subject))
    return pool[expression->value].type;
  const auto* filter = std::get_if<logic::Filter>(&query.subject);
  if (filter == nullptr) return query.threshold ? ir::Type::Bool : ir::Type::Real;
  if (filter->op == FilterOperator::Count) return ir::Type::Int;
  const bool adds = filter->op == FilterOperator::Mean || filter->op == FilterOperator::Sum;
  return adds ? ir::Type::Real : pool[filter->value].type;
}

logic::Subquery make_subquery(ir::Model& model, logic::Query query, Optimum optimum, const Span& span) {
  const ir::Type type = type_of_value(query, model.expressions);
  return {model.add({"", type, ir::Range::of(type), 0, ir::Role::Scratch}), std::move(query), optimum, span};
}

bool is_independent_of_state(const logic::Query& query, const ir::ExprPool& pool) {
  if (const auto* filter = std::get_if<logic::Filter>(&query.subject)) return combines_states(filter->op);
  const auto* expression = std::get_if<logic::StateExpression>(&query.subject);
  return expression != nullptr &&
         std::ranges::all_of(pool.variables_read({expression->value}), [&](ir::VarId id) {
           const auto read = std::ranges::find(query.subqueries, id, &logic::Subquery::variable);
           return read != query.subqueries.end() && is_independent_of_state(read->query, pool);
         });
}

}  // namespace assay::frontends
