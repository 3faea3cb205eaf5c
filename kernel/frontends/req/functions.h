#pragma once

#include "kernel/frontends/req/expressions.h"

/// The built-in functions of the .req language, and the inlining of user-defined functions.
namespace assay::req {

/// Lowers a call of a built-in or user-defined function. Throws InputError.
TypedTerm lower_call(const ast::Expression& call, const LoweringContext& context);

/// Lowers a function with dummy arguments, to find its errors even if nothing calls it. Throws InputError.
void check_function(const ast::Function& function, const LoweringContext& context);

}  // namespace assay::req
