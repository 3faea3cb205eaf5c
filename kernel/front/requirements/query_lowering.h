#pragma once

#include "kernel/front/requirements/scope.h"

namespace assay::requirements {

/// The model must have been lowered. Throws InputError.
logic::Query lower_query(const ast::Property& property, Scope& top);

ir::ExprId lower_importance(const ast::Expression& written, Scope& top);

}  // namespace assay::requirements
