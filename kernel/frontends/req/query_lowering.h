#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers the properties of a .req model to `logic::Query`. They may be temporal formulas, requirement
/// sentences (see sentences.h), measures such as `R=? [ mean x ]`, or scenarios (see scenarios.h).
namespace assay::req {

/// The model must already be lowered. Throws InputError.
logic::Query lower_query(const ast::Property& property, InstanceScope& top);

/// Lowers the user's importance function, which guides the splitting of runs towards a rare event.
ir::ExprId lower_importance(const ast::Expression& written, InstanceScope& top);

}  // namespace assay::req
