#pragma once

#include <cstdint>
#include <vector>

#include "kernel/simulation/trace/run_trace.h"
#include "kernel/support/diagnostic.h"

/// Reads recorded values of variables over time from a CSV file, or from a value change dump (VCD), the
/// waveform format of hardware simulators. They serve as the inputs of a run, or as a reference to compare it
/// with.
namespace assay::trace {

/// One value of one variable: a CSV cell or a VCD value change.
struct SignalSample {
  double step;  ///< Fractional if the time is between two ticks.
  ir::Value value;
  ir::VarId variable;
  /// The offsets of the cell in the file. A Span would double the size of a sample.
  std::uint32_t begin, end;
  std::uint32_t held_until = 0;  ///< VCD only: the value also holds at every later step up to this one.
  /// VCD only: the mask of the bits that are unknown (x) or undriven (z). Any subset of them may be added to
  /// the value.
  std::uint64_t unknown_bits = 0;
};

/// Values of variables over time, from a CSV or VCD file.
struct RecordedSignals {
  std::shared_ptr<const Source> source;
  std::vector<SignalSample> samples;  ///< In file order, which is also time order.
  /// The results of the random draws, if the file has them. They are keyed by step, and each entry holds
  /// until the next. This and `samples` are never both empty.
  std::map<std::uint32_t, ir::DrawValues> choices;
  std::uint32_t last_step = 0;  ///< The step of the last row, rounded up.
  std::vector<Diagnostic> warnings;

  Span cell_of(const SignalSample& sample) const { return {source, sample.begin, sample.end}; }
};

enum class SignalPurpose : bool {
  Inputs,     ///< Only input columns are read, and each value must be valid for its input.
  Reference,  ///< The values that a run is expected to produce.
};

/// Returns whether the variable is read for this purpose. For guarded commands, every variable counts as an
/// input.
inline bool is_relevant(SignalPurpose purpose, const ir::Model& model, ir::VarId id) {
  return purpose == SignalPurpose::Reference ||
         std::holds_alternative<ir::GuardedCommands>(model.behaviour) || model[id].role == ir::Role::Input;
}

/// Reads a CSV or VCD file. Throws InputError for bad input, which includes a row after `step_limit`.
RecordedSignals read_recorded_signals(const Span& file, const ir::Program& program, SignalPurpose purpose,
                                      std::uint32_t step_limit);

/// Each value holds from its time until the next sample. Before its first sample, an input keeps its initial
/// value.
simulation::InputRecording as_recording(const RecordedSignals& inputs, const ir::Model& model);

}  // namespace assay::trace
