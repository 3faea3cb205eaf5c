#pragma once

#include "kernel/simulation/trace/recorded_signals.h"

/// Reads recorded signals from a value change dump (VCD, IEEE 1364).
namespace assay::trace {

/// Returns whether the file has the extension .vcd or starts with a VCD keyword.
bool is_vcd_file(const Span& file);
/// Implements read_recorded_signals for VCD. If the model has no tick, one second in the file is one step.
RecordedSignals read_vcd_signals(const Span& file, const ir::Program& program, SignalPurpose purpose,
                                 std::uint32_t step_limit);

}  // namespace assay::trace
