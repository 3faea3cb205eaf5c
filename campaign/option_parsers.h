#pragma once

#include "campaign/job_options.h"

/// Converts the text of an option to its value, and enforces its range. Each function throws InputError.
namespace assay::campaign {

/// The most steps that a user may allow a run or a search.
inline constexpr std::uint32_t max_step_cap = 2'000'000'000;

std::uint64_t parse_natural(const OptionValue& value);
double parse_positive(const OptionValue& value);
/// Accepts a number strictly between 0 and 1.
double parse_fraction(const OptionValue& value);

std::uint64_t parse_runs(const OptionValue& value);
std::uint32_t parse_max_steps(const OptionValue& value);
std::uint64_t parse_scheduler(const OptionValue& value);
double parse_indifference(const OptionValue& value);
/// Accepts a factor by which the default budgets are multiplied.
double parse_effort(const OptionValue& value);
unsigned parse_lanes(const OptionValue& value);
Method parse_method(const OptionValue& value);

std::uint64_t parse_memory(const OptionValue& value);
std::uint64_t parse_search_depth(const OptionValue& value);
verify::EngineKind parse_engine(const OptionValue& value);
logic::Arithmetic parse_arithmetic(const OptionValue& value);

std::uint64_t parse_counted_instants(const OptionValue& value);
std::uint32_t parse_testgen_depth(const OptionValue& value);

}  // namespace assay::campaign
