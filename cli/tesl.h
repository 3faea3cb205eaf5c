#pragma once

#include <functional>

#include "cli/options.h"
#include "cli/terminal.h"
#include "kernel/tesl/tesl_job.h"

/// The three ways of `assay tesl`. Each throws InputError.
namespace assay::cli {

/// With no file, it is made of standard input.
std::unique_ptr<tesl::TeslJob> make_job(const TeslOptions& options, std::uint64_t seed);

// These work in the calling thread, since their input may come a line at a time.
ExitStatus run_tesl_repl(const TeslCommand& command, const std::function<bool()>& is_interrupted);
ExitStatus run_tesl_monitor(const TeslCommand& command, const std::function<bool()>& is_interrupted);

/// For those.
std::uint64_t local_memory_limit(const TeslOptions& options);

}  // namespace assay::cli
