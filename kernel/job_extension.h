#pragma once

#include <cstdint>
#include <optional>

/// What a user may ask of a job that has already begun: a tighter goal, or a larger budget.
namespace assay {

/// When sampling is to stop, as the user gave it. smc::resolve_precision fills in the defaults.
struct PrecisionOptions {
  std::optional<double> epsilon;  ///< The half-width of an interval.
  bool relative = false;
  std::optional<std::uint64_t> runs;

  bool is_given() const { return epsilon || runs || relative; }
};

/// What one search may spend.
struct BudgetOptions {
  std::optional<std::uint64_t> memory;  ///< In bytes.
  std::optional<std::uint64_t> depth;   ///< In steps.
};

/// A job keeps whatever is not set here, and ignores what does not apply to it.
struct JobExtension {
  PrecisionOptions precision;
  BudgetOptions budget;
};

/// Which parts of a JobExtension apply to a job.
struct Extensibility {
  bool epsilon = false;  ///< This covers `relative` too.
  bool runs = false;
  bool memory = false;
  bool depth = false;

  Extensibility operator|(const Extensibility& other) const {
    return {epsilon || other.epsilon, runs || other.runs, memory || other.memory, depth || other.depth};
  }
};

}  // namespace assay
