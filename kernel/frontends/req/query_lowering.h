#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers .req formulas, sentences, measures and scenarios to `logic::Query`.
namespace assay::req {

/// The model must already be lowered. Throws InputError.
logic::Query lower_query(const ast::Property& property, InstanceScope& top);

ir::ExprId lower_importance(const ast::Expression& written, InstanceScope& top);

}  // namespace assay::req
