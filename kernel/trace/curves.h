#pragma once

#include <cstdint>
#include <vector>

#include "kernel/base/diagnostic.h"
#include "kernel/trace/trace.h"

namespace assay::trace {

/// The value in one cell of a file, or one change in a dump.
struct Sample {
  double step;  ///< A time between two ticks gives a fraction.
  ir::Value value;
  ir::VarId variable;
  std::uint32_t begin, end;   ///< Of the cell. A Span would double the size of a sample.
  std::uint32_t held_to = 0;  ///< In a dump, it is also the value at each later step up to this one.
  /// In a dump, the weights of its bits that are x or z. Any of them may be added to the value.
  std::uint64_t unknown_bits = 0;
};

/// Values of variables over time, from a CSV or VCD file.
struct Curves {
  std::shared_ptr<const Source> source;
  std::vector<Sample> samples;  ///< In the order of the file, which is that of time.
  std::map<std::uint32_t, ir::Choices>
      choices;                  ///< By step. They hold until the next. It has these or samples.
  std::uint32_t last_step = 0;  ///< The first that is not before the last row.
  std::vector<Diagnostic> warnings;

  Span cell_of(const Sample& sample) const { return {source, sample.begin, sample.end}; }
};

enum class Purpose : bool {
  Inputs,     ///< Only the columns of inputs count, and the inputs must be able to hold their values.
  Reference,  ///< What a run is expected to do.
};

/// Whether the variable is one of them. A model with moves is led by all of its own.
inline bool serves(Purpose purpose, const ir::Model& model, ir::VarId id) {
  return purpose == Purpose::Reference || !model.script || model[id].role == ir::Role::Input;
}

/// Throws InputError, also for a row after `step_limit`.
Curves read_curves(const Span& file, const ir::Program& program, Purpose purpose, std::uint32_t step_limit);

/// Each value holds from its time until the next. Before its first, an input keeps its initial value.
sim::Recording as_recording(const Curves& inputs, const ir::Model& model);

}  // namespace assay::trace
