#pragma once

#include "kernel/front/jani/expressions.h"

namespace assay::jani {

/// A sample of a distribution, as a function of dice. It fails where the arguments are not proper. Throws
/// InputError.
ir::ExprId lower_sample(const Node& sample, const Place& place, Expressions& expressions);

}  // namespace assay::jani
