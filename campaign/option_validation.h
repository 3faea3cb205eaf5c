#pragma once

#include "campaign/job_options.h"
#include "kernel/support/option.h"

/// Checks typed options against the ranges of option_ranges.h. Every function of campaign/ that takes options
/// does this first, so a front end need not. Each function throws an InputError that names the option.
namespace assay::campaign {

/// An option that is not set is valid.
template <class Number, class Range>
void require_within(Option option, const std::optional<Number>& value, const Range& range) {
  if (value && !range.contains(*value))
    reject(option, fmt::format("{} needs {}, not '{}'", option, range.describe(), *value));
}

/// `load_input` calls this one, so the others leave out their `input`.
void validate(const InputOptions& options);

void validate(const CheckOptions& options);
void validate(const VerifyOptions& options);
void validate(const ArgueOptions& options);
void validate(const TeslOptions& options);
void validate(const TestgenOptions& options);
void validate(const JobExtension& extension);

}  // namespace assay::campaign
