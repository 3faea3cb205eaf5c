#pragma once

#include <functional>

#include "cli/options.h"
#include "cli/terminal.h"
#include "kernel/jobs/tesl_job.h"

/// The three ways of `assay tesl`. Each throws InputError.
namespace assay::cli {

/// With no file, it is made of standard input.
std::unique_ptr<jobs::TeslJob> make_job(const TeslOptions& options, std::uint64_t seed);

// These work in the calling thread, since their input may come a line at a time.
Exit converse(const TeslCommand& command, const std::function<bool()>& is_interrupted);
Exit monitor(const TeslCommand& command, const std::function<bool()>& is_interrupted);

/// For those.
std::uint64_t memory_here(const TeslOptions& options);

}  // namespace assay::cli
