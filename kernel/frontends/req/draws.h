#pragma once

#include "kernel/frontends/req/expressions.h"

/// Lowers *draws*, which are the places where a model takes a random or nondeterministic value. In the IR a
/// draw is a statement, and not an expression. So each function appends statements to `context.draws`, which
/// run before the current statement, and returns an expression for the drawn value. Each throws InputError.
namespace assay::req {

/// Lowers a call of a distribution, such as `normal(0, 2)`.
TypedTerm lower_draw(const ast::Expression& call, const LoweringContext& context);

/// Chooses a scalar of this type nondeterministically from a finite range. A simulation draws it uniformly.
ir::ExprId draw_any(const ReqType& type, const ir::Range& range, const Span& span,
                    const LoweringContext& context);

/// Draws a Boolean. The caller must ensure that the probability is between 0 and 1.
ir::ExprId draw_bernoulli(ir::ExprId probability, const LoweringContext& context, bool is_nondeterministic);
/// Draws a number that has no declared range. A simulation uses a normal distribution with mean 0 and
/// standard deviation 10, so the number is usually small.
ir::ExprId draw_unbounded(const ReqType& type, const Span& span, const LoweringContext& context);

}  // namespace assay::req
