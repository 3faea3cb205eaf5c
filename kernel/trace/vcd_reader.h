#pragma once

#include "kernel/trace/curves.h"

/// Reads recorded signals from a value change dump (VCD, IEEE 1364).
namespace assay::trace {

/// Returns whether the file has the extension .vcd or starts with a VCD keyword.
bool is_dump(const Span& file);
/// Implements read_recorded_signals for VCD. If the model has no tick, one second in the file is one step.
Curves read_dump(const Span& file, const ir::Program& program, Purpose purpose, std::uint32_t step_limit);

}  // namespace assay::trace
