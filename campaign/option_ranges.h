#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>

#include "kernel/smc/methods/tuning.h"
#include "kernel/smc/stats/proportion_bounds.h"

/// The values that each numeric option may have. Each range is written once, here. `validate` checks typed
/// options against it. OptionValue uses it too, so that an error can quote the text that the user wrote.
namespace assay::campaign {

/// Both ends belong to the range.
template <std::unsigned_integral Integer>
struct IntegerRange {
  Integer min, max;

  constexpr bool contains(std::uint64_t number) const { return number >= min && number <= max; }
  std::string describe() const {
    return "a whole number from " + std::to_string(min) + " to " + std::to_string(max);
  }
};

/// Neither end belongs to the range.
struct RealRange {
  double above, below;

  constexpr bool contains(double number) const { return number > above && number < below; }
  std::string describe() const;
};

/// An amount of memory, in bytes.
struct SizeRange {
  template <class Number>
  static constexpr bool contains(Number bytes) {
    return bytes >= Number{1ULL << 16U} && bytes <= Number{1ULL << 60U};
  }
  static std::string describe() { return "a size of 64K or more, such as 500M or 4G"; }
};

/// The numbers of SIMD lanes. The value 0 asks for the interpreter.
struct PowersOfTwo {
  static constexpr bool contains(std::uint64_t number) { return (number & (number - 1)) == 0; }
  static std::string describe() { return "a power of two, or 0"; }
};

/// The most steps that a user may allow a run or a search.
inline constexpr std::uint32_t max_step_cap = 2'000'000'000;

namespace valid {

inline constexpr IntegerRange<std::uint64_t> natural{0, UINT64_MAX};
inline constexpr RealRange positive{0, HUGE_VAL};
inline constexpr RealRange fraction{0, 1};

inline constexpr IntegerRange<std::uint64_t> runs{1, stats::max_runs};
inline constexpr IntegerRange<std::uint32_t> max_steps{1, max_step_cap};
inline constexpr IntegerRange<std::uint64_t> scheduler{0, methods::max_scheduler};
inline constexpr RealRange indifference{0, 0.5};
/// The factor by which the default budgets are multiplied.
inline constexpr RealRange effort{0, 1e4};
inline constexpr IntegerRange<unsigned> lanes{0, 32};
inline constexpr IntegerRange<unsigned> threads{1, 4096};
inline constexpr IntegerRange<std::uint64_t> search_depth{0, max_step_cap};
inline constexpr IntegerRange<std::uint64_t> counted_instants{1, 100'000};
inline constexpr IntegerRange<std::uint32_t> testgen_depth{0, 10'000};

}  // namespace valid
}  // namespace assay::campaign
