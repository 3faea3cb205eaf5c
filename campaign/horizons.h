#pragma once

#include "campaign/option_value.h"
#include "kernel/smc/check_request.h"

/// Reads the horizons of a check: the steps at which operators without a bound end.
namespace assay::campaign {

/// Converts "5000", "0:500:5000", "100,400" or "0:1s:10s" to rising numbers of steps of the request's model.
/// Throws InputError.
std::vector<std::uint32_t> read_horizons(const OptionValue& value, const smc::CheckRequest& request);

/// The default cap on the steps of a run, which leaves room for written bounds that go on past this horizon.
std::uint32_t step_cap_for(std::uint32_t horizon);

}  // namespace assay::campaign
