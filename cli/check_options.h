#pragma once

#include <memory>

#include "cli/options.h"
#include "kernel/jobs/check_job.h"

/// From what the user wrote to a check job. Each function throws InputError.
namespace assay::cli {

inline constexpr std::uint32_t largest_step_cap = 2'000'000'000;

/// Under 2^53, so that JSON readers keep every digit.
std::uint64_t fresh_seed();
std::optional<std::uint64_t> read_seed(const Option& seed);

/// As a multiple of the usual budgets.
double read_effort(const Option& effort);

/// Reads the files.
front::Input read_input(const SubjectOptions& options, front::Purpose purpose = front::Purpose::Simulation);
/// `seed` is for when the options name none.
jobs::CheckRequest read_subject(const SubjectOptions& options, std::uint64_t seed);

stats::Precision read_precision(const PrecisionOptions& options);

/// With a time limit and no precision, the check samples for as long as it is left to.
jobs::CheckRequest read_check(const CheckOptions& options, std::uint64_t seed, bool has_time_limit);

}  // namespace assay::cli
