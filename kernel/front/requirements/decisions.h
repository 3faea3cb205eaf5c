#pragma once

#include "kernel/front/requirements/expressions.h"

namespace assay::requirements {

using DecisionKind = front::Anatomy::Decision::Kind;

bool is_probed(const Place& place);

/// As `lower_condition`. Under a survey it also notes the decision, and puts a probe ahead of the statement.
ir::ExprId lower_decision(const ast::Expression& written, DecisionKind kind, const Place& place,
                          bool has_else = false);

/// As `lower`, of what is assigned or sent. That is a decision too if it compares or joins anything.
Term lower_value(const ast::Expression& written, const Place& place);

/// Whether a bool constant is among its conditions.
bool has_switch(const ast::Expression& written, const Place& place);

}  // namespace assay::requirements
