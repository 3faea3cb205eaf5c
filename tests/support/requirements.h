#pragma once

#include <string>
#include <vector>

#include "tests/support/checking.h"

namespace assay::test {

/// As `request_for`, of a .req model.
smc::CheckRequest requirements_request(const std::string& model, const std::string& properties = {});

/// What a variable holds in each state of run 0, for so many ticks or up to a fault.
std::vector<double> values_of(const std::string& variable, const std::string& model, std::uint32_t ticks);
/// The same, spelt as the user sees it and with spaces between.
std::string story_of(const std::string& variable, const std::string& model, std::uint32_t ticks);

/// The fault that ends run 0 within 100 ticks, as it is shown. Empty if there is none.
std::string fault_of(const std::string& model);

}  // namespace assay::test
