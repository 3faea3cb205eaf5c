#pragma once

#include <vector>

#include "kernel/ir/program.h"
#include "kernel/simulation/jit/simd_vector.h"

/// Finds the variables that fit in 16-bit ints. A vector register holds twice as many of these as of 32-bit
/// ints.
namespace assay::jit {

inline bool fits_a_short(const ir::Range& range) {
  return fits_a_short(range.low) && fits_a_short(range.high);
}

/// An array with more elements is indexed by gathering and scattering, for which there are no 16-bit
/// instructions. In a smaller one, the index is compared with that of each element.
inline constexpr std::uint32_t max_searched_array_size = 12;

/// Returns, for each variable, whether it is a state variable for which every value that the model may try to
/// assign fits in 16 bits. An out-of-range value can then still be detected after it has been stored.
std::vector<bool> short_variables(const ir::Program& program);

}  // namespace assay::jit
