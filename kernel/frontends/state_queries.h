#pragma once

#include "kernel/ir/model.h"
#include "kernel/logic/query.h"

/// Builds the queries that need a value in every state, for all languages: filters and nested queries. Only
/// the numerical engine can answer them. logic/query.h defines both.
namespace assay::frontends {

/// Throws InputError if the filter cannot combine values of this type.
void check_filter_operand(logic::FilterOperator filter, ir::Type type, const Span& span);

/// Whether the filter has the same value in every state.
bool combines_states(logic::FilterOperator filter);

ir::Type type_of_value(const logic::Query& query, const ir::ExprPool& pool);

/// Adds a variable for the value of a nested query to the model.
logic::Subquery make_subquery(ir::Model& model, logic::Query query, Optimum optimum, const Span& span);

/// Whether the query is known to have the same value in every state.
bool is_independent_of_state(const logic::Query& query, const ir::ExprPool& pool);

}  // namespace assay::frontends
