#pragma once

#include "kernel/front/requirements/expressions.h"

/// Draws. Each adds statements to `place.draws`, and returns what was drawn. They throw InputError.
namespace assay::requirements {

/// From the distribution that the call names.
Term lower_draw(const ast::Expression& call, const Place& place);

/// From all that a scalar of the type can hold within the range, which is finite.
ir::ExprId draw_any(const Type& type, const ir::Range& range, const Span& span, const Place& place);

/// True with a probability that has been checked.
ir::ExprId draw_event(ir::ExprId probability, const Place& place, bool is_free);
/// Any number of that type, but mostly a small one.
ir::ExprId draw_unbounded(const Type& type, const Span& span, const Place& place);

}  // namespace assay::requirements
