#pragma once

#include "kernel/front/requirements/expressions.h"

/// Lowers random and nondeterministic draws. Each function appends statements to `context.draws`, and returns
/// an expression for the drawn value. Each throws InputError.
namespace assay::requirements {

/// Lowers a call of a distribution, such as `normal(0, 2)`.
Term lower_draw(const ast::Expression& call, const Place& place);

/// Chooses a scalar of this type nondeterministically from a finite range. A simulation draws it uniformly.
ir::ExprId draw_any(const Type& type, const ir::Range& range, const Span& span, const Place& place);

/// Draws a Boolean. The caller must ensure that the probability is between 0 and 1.
ir::ExprId draw_event(ir::ExprId probability, const Place& place, bool is_free);
/// Draws a number that has no declared range. A simulation uses a normal distribution with mean 0 and
/// standard deviation 10, so the number is usually small.
ir::ExprId draw_unbounded(const Type& type, const Span& span, const Place& place);

}  // namespace assay::requirements
