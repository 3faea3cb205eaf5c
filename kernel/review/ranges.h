#pragma once

#include "kernel/review/checks.h"

namespace assay::review {

/// That the value is not one that the variable can hold. Nothing if it plainly is, or if the user has set no
/// range.
std::optional<ir::ExprId> misfit(ir::Model& model, ir::VarId variable, ir::ExprId value);

/// With `needs_run`, it tells only of what a run has done.
Conclusion on_range(const ir::Variable& variable, const std::string& owner, const Span& span,
                    const Inquest::Question* leaves, bool needs_run);

}  // namespace assay::review
