#pragma once

#include "kernel/trace/curves.h"

namespace assay::trace {

/// Whether it is named like a value change dump, or begins like one.
bool is_dump(const Span& file);
/// As read_curves. In a model whose steps take no set time, a step is one second.
Curves read_dump(const Span& file, const ir::Program& program, Purpose purpose, std::uint32_t step_limit);

}  // namespace assay::trace
