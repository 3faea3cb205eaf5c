#pragma once

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/smc/check_request.h"

/// Builds the request of a check from the user's options: it reads the files, fills in defaults, and refuses
/// options that do not go together. Each function throws InputError.
namespace assay::campaign {

/// Sets only the fields that determine the runs. `default_seed` applies if the options have no seed.
smc::CheckRequest make_simulation_request(const InputOptions& options, std::uint64_t default_seed,
                                          MessageSink& messages);

/// A check with a time limit and no precision has no goal: it samples until it is stopped.
smc::CheckRequest make_check_request(const CheckOptions& options, std::uint64_t default_seed,
                                     bool has_time_limit, MessageSink& messages);

}  // namespace assay::campaign
