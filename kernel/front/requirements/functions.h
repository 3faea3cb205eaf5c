#pragma once

#include "kernel/front/requirements/expressions.h"

namespace assay::requirements {

/// Of a built-in function, or of the user's, which is written out in place. Throws InputError.
Term lower_call(const ast::Expression& call, const Place& place);

/// Lowers a function that nothing may call, for its errors. Throws InputError.
void try_out(const ast::Function& function, const Place& place);

}  // namespace assay::requirements
