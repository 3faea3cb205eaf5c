#pragma once

#include "campaign/option_value.h"
#include "kernel/smc/check_request.h"

/// Reads the horizons of a check: the steps at which operators without a bound end.
namespace assay::campaign {

/// Converts "5000", "0:500:5000", "100,400" or "0:1s:10s" to step counts of the request's model, in ascending
/// order. Throws InputError.
std::vector<std::uint32_t> read_horizons(const OptionValue& value, const smc::CheckRequest& request);

/// Returns the default step cap, which is the most steps that a run may make. It leaves room for bounded
/// operators that end after the horizon.
std::uint32_t step_cap_for(std::uint32_t horizon);

}  // namespace assay::campaign
