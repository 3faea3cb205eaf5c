#pragma once

#include "kernel/simulation/trace/run_trace.h"

namespace assay::trace {

/// Writes a run as a value change dump (VCD, IEEE 1364). Enumerators and actions use GTKWave's string
/// extension. The outermost scope is called `name`, and each dot in a variable's name opens a nested scope.
void write_vcd(const RunTrace& trace, std::string_view name, const TextSink& write);

}  // namespace assay::trace
