#pragma once

#include "campaign/job_options.h"

/// Parses the options that are more than a number in a range. Each function throws InputError.
namespace assay::campaign {

unsigned parse_lanes(const OptionValue& value);
Method parse_method(const OptionValue& value);
/// Accepts the number of a scheduler, or "uniform".
void parse_scheduler(const OptionValue& value, InputOptions& into);
std::uint64_t parse_memory(const OptionValue& value);
Seconds parse_duration(const OptionValue& value);
verify::EngineKind parse_engine(const OptionValue& value);
logic::Arithmetic parse_arithmetic(const OptionValue& value);
/// Accepts 0, or a number between 0 and 1.
double parse_relative_tolerance(const OptionValue& value);

}  // namespace assay::campaign
