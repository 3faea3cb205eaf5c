#pragma once

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/smc/simulated_run.h"

/// Makes one run of a model, or repeats one run of a stored campaign, and compares it with a reference.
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
