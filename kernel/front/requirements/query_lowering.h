#pragma once

#include "kernel/front/requirements/scope.h"

/// Lowers .req formulas, sentences, measures and scenarios to `logic::Query`.
namespace assay::requirements {

/// The model must already be lowered. Throws InputError.
logic::Query lower_query(const ast::Property& property, Scope& top);

ir::ExprId lower_importance(const ast::Expression& written, Scope& top);

}  // namespace assay::requirements
