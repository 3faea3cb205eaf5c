#pragma once

#include "cli/option_value.h"
#include "kernel/smc/check_request.h"

namespace assay::cli {

/// "5000", "0:500:5000", "100,400" or "0:1s:10s", in steps of the request's model. Throws InputError.
std::vector<std::uint32_t> read_horizons(const OptionValue& value, const smc::CheckRequest& request,
                                         std::uint64_t max_horizon);

/// The usual cap on the steps of a run, or what its horizons and the bounds that go on past them need if that
/// is more.
std::uint32_t step_cap_for(const smc::CheckRequest& request, std::uint32_t max_cap);

}  // namespace assay::cli
