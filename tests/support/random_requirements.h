#pragma once

#include <cstdint>
#include <string>

namespace assay::test {

/// A .req model that uses most of the language, with properties. Some of its runs fault.
std::string random_requirements(std::uint32_t seed);
/// One with no reals and no properties.
std::string random_finite_requirements(std::uint32_t seed);

}  // namespace assay::test
