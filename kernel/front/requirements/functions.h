#pragma once

#include "kernel/front/requirements/expressions.h"

/// The built-in functions of the .req language, and the inlining of user-defined functions.
namespace assay::requirements {

/// Lowers a call of a built-in or user-defined function. Throws InputError.
Term lower_call(const ast::Expression& call, const Place& place);

/// Lowers a function with dummy arguments, to find its errors even if nothing calls it. Throws InputError.
void try_out(const ast::Function& function, const Place& place);

}  // namespace assay::requirements
