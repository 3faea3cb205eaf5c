#pragma once

#include <memory>

#include "cli/options.h"
#include "kernel/smc/check_job.h"

/// From what the user wrote to a check job. Each function throws InputError.
namespace assay::cli {

inline constexpr std::uint32_t max_step_cap = 2'000'000'000;

/// Under 2^53, so that JSON readers keep every digit.
std::uint64_t fresh_seed();
std::optional<std::uint64_t> read_seed(const OptionalValue& seed);

/// As a multiple of the usual budgets.
double read_effort(const OptionalValue& effort);

/// Reads the files.
frontends::Input read_input(const InputOptions& options,
                            frontends::Purpose purpose = frontends::Purpose::Simulation);
/// `seed` is for when the options name none.
smc::CheckRequest read_simulation_request(const InputOptions& options, std::uint64_t seed);

stats::Precision read_precision(const PrecisionOptions& options);

/// With a time limit and no precision, the check samples for as long as it is left to.
smc::CheckRequest read_check_request(const CheckOptions& options, std::uint64_t seed, bool has_time_limit);

}  // namespace assay::cli
