#pragma once

#include "cli/typed.h"
#include "kernel/jobs/check_request.h"

namespace assay::cli {

/// "5000", "0:500:5000", "100,400" or "0:1s:10s", in steps of the request's model. Throws InputError.
std::vector<std::uint32_t> read_horizons(const Typed& typed, const jobs::CheckRequest& request,
                                         std::uint64_t longest);

/// The usual cap on the steps of a run, or what its horizons and the bounds that go on past them need if that
/// is more.
std::uint32_t step_cap_for(const jobs::CheckRequest& request, std::uint32_t largest);

}  // namespace assay::cli
