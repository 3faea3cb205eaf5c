#pragma once

#include "kernel/simulation/trace/run_trace.h"

namespace assay::trace {

/// Writes a run as a value change dump (VCD, IEEE 1364), the waveform format of hardware simulators.
/// vcd_reader.h shows an example. Enumerators and actions are written as strings, which is an extension that
/// the viewer GTKWave reads. The outermost scope is called `name`, and each dot in a variable's name opens a
/// nested scope.
void write_vcd(const RunTrace& trace, std::string_view name, const TextSink& write);

}  // namespace assay::trace
