#pragma once

#include <cstdint>
#include <string>

/// Generates random .req models, for differential tests.
namespace assay::test {

/// Returns a model with properties that uses most of the language. Some of its runs fault.
std::string random_requirements(std::uint32_t seed);
/// Returns a model with no reals and no properties.
std::string random_finite_requirements(std::uint32_t seed);

}  // namespace assay::test
