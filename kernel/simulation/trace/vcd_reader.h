#pragma once

#include "kernel/simulation/trace/recorded_signals.h"

/// Reads recorded signals from a value change dump (VCD, IEEE 1364).
///
/// VCD is the waveform format of hardware simulators. A file first declares its signals, each with a short
/// *code*, in nested *scopes*. Then come times, each followed by the values that change at that time:
///
///   $timescale 1 ms $end
///   $scope module pump $end  $var wire 1 ! running $end  $upscope $end  $enddefinitions $end
///   #0  0!
///   #20 1!
///
/// Here `running` has the code `!`, and becomes 1 after 20 ms. A bit may also be unknown (x) or undriven (z).
/// `$dumpoff` makes all values unknown.
namespace assay::trace {

/// Returns whether the file has the extension .vcd or starts with a VCD keyword.
bool is_vcd_file(const Span& file);
/// Implements read_recorded_signals for VCD. If the model has no tick, one second in the file is one step.
RecordedSignals read_vcd_signals(const Span& file, const ir::Program& program, SignalPurpose purpose,
                                 std::uint32_t step_limit);

}  // namespace assay::trace
