#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/smc/stats/interval.h"
#include "kernel/smc/stats/proportion_bounds.h"
#include "kernel/smc/stats/quantity.h"

/// The sampling plan for one quantity: how many runs to make, when to test the stopping rule, and how to
/// divide the error probability alpha between a fixed-sample interval and a confidence sequence. The first is
/// valid only at a number of runs that was fixed in advance. The second is wider, but is valid at all numbers
/// of runs at once.
namespace assay::stats {

/// When to stop. With neither a half-width nor a number of runs, sampling continues until it is interrupted.
struct Precision {
  std::optional<double> half_width;
  bool relative = false;
  std::optional<std::uint64_t> runs;  ///< Together with a relative half-width, this is only an upper limit.

  bool operator==(const Precision&) const = default;
};

inline constexpr double default_half_width = 0.01;
inline constexpr double default_rare_half_width = 0.1;  ///< Relative to the estimate.

/// The interval that the user has selected with the option `method`. Files store the numeric values.
enum class IntervalMethod : std::uint8_t {
  Default,
  Dkw,      ///< For rewards. It replaces the empirical Bernstein bound.
  Okamoto,  ///< Okamoto and ClopperPearson are for probabilities. They use all of alpha at one sample size.
  ClopperPearson,
};

/// The statistical options that the user has given.
struct SamplingGoal {
  Precision precision;
  double confidence = 0.95;
  /// The number of results that must hold simultaneously at that confidence (Bonferroni correction).
  std::optional<std::uint64_t> family_size;
  IntervalMethod method = IntervalMethod::Default;
  bool is_default_precision = false;   ///< The user gave no precision, so it does not end a hypothesis test.
  std::optional<double> indifference;  ///< Within this distance of the threshold, either verdict is accepted.
  std::vector<double> quantiles;       ///< If there are any, distributions are estimated too.
};

/// The division of alpha is fixed before the first run and never changes. So all intervals for one quantity
/// hold simultaneously, whether they are reported early, at the end or after an extension.
struct SamplingPlan {
  SamplingGoal goal;
  EstimatedQuantity quantity;
  /// The number of runs at which the fixed-sample interval is computed, if the plan has one.
  std::optional<std::uint64_t> fixed_runs;
  /// The fixed-sample interval, kept once sampling has continued beyond `fixed_runs`.
  std::optional<Interval> fixed_bounds;
  /// A tighter precision that the user requested later.
  std::optional<Precision> extension;
  std::uint64_t run_limit = max_runs;

  /// The error probability of the interval and the verdict. A distribution gets the same amount again.
  double alpha() const;
  /// Whether the user chose Okamoto or Clopper-Pearson. The interval at `fixed_runs` then uses all of alpha,
  /// and is valid only on its own.
  bool uses_fixed_sample_method() const {
    return quantity.is_proportion() && goal.method >= IntervalMethod::Okamoto;
  }
  double fixed_alpha() const { return uses_fixed_sample_method() ? alpha() : 0.9 * alpha(); }
  /// The error probability of the confidence sequence, which is used at every other number of runs.
  double sequence_alpha() const {
    return fixed_runs && !uses_fixed_sample_method() ? 0.1 * alpha() : alpha();
  }

  /// Whether sampling stops as soon as a threshold is decided.
  bool is_hypothesis_test() const {
    return quantity.threshold && quantity.sampling == SamplingMethod::Plain && !uses_fixed_sample_method();
  }
  bool uses_sprt() const { return is_hypothesis_test() && goal.indifference && quantity.is_proportion(); }

  Precision precision() const;
  /// Whether the number of runs is known in advance.
  bool has_known_run_count() const {
    return !is_hypothesis_test() && (!precision().half_width || (fixed_runs && !extension));
  }
  /// Sampling stops after this many runs at the latest.
  std::uint64_t max_run_count() const;
  /// Returns the next *look* after `runs`. A look is a number of runs at which the stopping rule is tested.
  /// Looks depend only on the plan, so the stopping point does not depend on timing. Every power of two from
  /// 64 on is a look. Stored campaigns rely on these positions: see docs/internals/draws.md.
  std::uint64_t next_look(std::uint64_t runs) const;
};

/// Throws InputError if the goal is impossible for this quantity.
SamplingPlan make_plan(const SamplingGoal& goal, const EstimatedQuantity& quantity);

}  // namespace assay::stats
