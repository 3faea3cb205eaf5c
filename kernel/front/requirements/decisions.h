#pragma once

#include "kernel/front/requirements/expressions.h"

/// Instruments decisions for lint, coverage and test generation. As in MC/DC, a decision is a Boolean
/// expression and its conditions are its atomic operands.
namespace assay::requirements {

using DecisionKind = front::Anatomy::Decision::Kind;

bool is_probed(const Place& place);

/// Like `lower_condition`. When instrumenting, it also records the decision and adds a probe before the
/// statement.
ir::ExprId lower_decision(const ast::Expression& written, DecisionKind kind, const Place& place,
                          bool has_else = false);

/// Like `lower`, for a value that is assigned or sent. A comparison or a compound condition is a decision.
Term lower_value(const ast::Expression& written, const Place& place);

/// Whether one of the expression's conditions is a bool constant.
bool has_switch(const ast::Expression& written, const Place& place);

}  // namespace assay::requirements
