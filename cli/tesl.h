#pragma once

#include <algorithm>
#include <functional>

#include "cli/options.h"
#include "cli/terminal.h"
#include "kernel/support/parallel/process_limits.h"
#include "kernel/tesl/tesl_job.h"

/// The two uses of `assay tesl` that are not campaigns: the prompt and the monitor. They work in the calling
/// thread, since their input may come a line at a time. Each throws InputError.
namespace assay::cli {

ExitStatus run_tesl_repl(const TeslCommand& command, const std::function<bool()>& is_interrupted);
ExitStatus run_tesl_monitor(const TeslCommand& command, const std::function<bool()>& is_interrupted);

/// Returns the bytes that the prompt or the monitor may use for states.
inline std::uint64_t local_memory_limit(const campaign::TeslOptions& options) {
  return std::min(options.memory.value_or(UINT64_MAX), available_memory()) / 2;
}

}  // namespace assay::cli
