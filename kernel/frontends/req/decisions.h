#pragma once

#include "kernel/frontends/req/expressions.h"

/// Instruments decisions for lint, coverage and test generation. As in modified condition/decision coverage
/// (MC/DC), a *decision* is a Boolean expression such as `a && b`, and its *conditions* are its atomic
/// operands. To instrument it means to record it in the model's tables, and to add a *probe*: an IR statement
/// at which an analysis can observe the conditions.
namespace assay::req {

using DecisionKind = frontends::InstrumentedModel::Decision::Kind;

bool is_instrumented(const LoweringContext& context);

/// Like `lower_condition`. When instrumenting, it also records the decision and adds a probe before the
/// statement.
ir::ExprId lower_decision(const ast::Expression& written, DecisionKind kind, const LoweringContext& context,
                          bool has_else = false);

/// Like `lower`, for a value that is assigned or sent. A comparison or a compound condition is a decision.
TypedTerm lower_value(const ast::Expression& written, const LoweringContext& context);

/// Whether one of the expression's conditions is a bool constant.
bool has_bool_constant(const ast::Expression& written, const LoweringContext& context);

}  // namespace assay::req
