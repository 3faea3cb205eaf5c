#pragma once

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/smc/simulated_run.h"

/// The work of `assay simulate`. It makes one run of a model, or repeats one run of a stored campaign. The
/// run may take its inputs from a recording (`inputs`), and may be compared with another recording, the
/// reference (`against`).
namespace assay::campaign {

struct SimulateOptions {
  InputOptions input;  ///< Its model may be a result file.
  std::optional<std::uint64_t> run;
  std::optional<OptionValue>
      result;  ///< The index of a result. It stays text, since its range depends on the file.
  std::optional<std::string> job, inputs, against;
  StringList shown, tolerances;
};

/// Throws InputError.
smc::SimulatedRun simulate(const SimulateOptions& options, MessageSink& messages);

}  // namespace assay::campaign
