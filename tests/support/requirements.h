#pragma once

#include <string>
#include <vector>

#include "tests/support/checking.h"

/// Runs .req models that are given as text, and inspects their runs.
namespace assay::test {

/// Works like `request_for`, but for a .req model.
smc::CheckRequest requirements_request(const std::string& model, const std::string& properties = {});

/// Returns the variable's value in each state of run 0, for `ticks` ticks or until a fault.
std::vector<double> values_of(const std::string& variable, const std::string& model, std::uint32_t ticks);
/// Returns the same values as text, formatted as the user sees them and separated by spaces.
std::string trace_text_of(const std::string& variable, const std::string& model, std::uint32_t ticks);

/// Returns the message of the fault that ends run 0 within 100 ticks, or an empty string.
std::string fault_of(const std::string& model);

}  // namespace assay::test
