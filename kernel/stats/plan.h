#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/stats/interval.h"
#include "kernel/stats/proportion_bounds.h"
#include "kernel/stats/quantity.h"

/// The sampling plan for one quantity: how many runs to make, when to test the stopping rule, and how to
/// divide the error probability alpha between a fixed-sample interval and a confidence sequence.
namespace assay::stats {

/// When to stop. With neither a half-width nor a number of runs, sampling continues until it is interrupted.
struct Precision {
  std::optional<double> half_width;
  bool relative = false;
  std::optional<std::uint64_t> runs;  ///< Together with a relative half-width, this is only an upper limit.

  bool operator==(const Precision&) const = default;
};

inline constexpr double usual_half_width = 0.01;
inline constexpr double usual_rare_half_width = 0.1;  ///< Relative to the estimate.

/// The interval that the user has selected with --method. Files store the numeric values.
enum class Rule : std::uint8_t {
  Usual,
  Dkw,      ///< For rewards. It replaces the empirical Bernstein bound.
  Okamoto,  ///< Okamoto and ClopperPearson are for probabilities. They use all of alpha at one sample size.
  ClopperPearson,
};

/// The statistical options that the user has given.
struct Goal {
  Precision precision;
  double confidence = 0.95;
  /// The number of results that must hold simultaneously at that confidence (Bonferroni correction).
  std::optional<std::uint64_t> family_size;
  Rule rule = Rule::Usual;
  bool is_usual_precision = false;     ///< The user gave no precision, so it does not end a hypothesis test.
  std::optional<double> indifference;  ///< Within this distance of the threshold, either verdict is accepted.
  std::vector<double> quantiles;       ///< If there are any, distributions are estimated too.
};

/// The division of alpha is fixed before the first run and never changes. So all intervals for one quantity
/// hold simultaneously, whether they are reported early, at the end or after an extension.
struct Plan {
  Goal goal;
  Quantity quantity;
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
  bool is_classical() const { return quantity.is_proportion() && goal.rule >= Rule::Okamoto; }
  double fixed_alpha() const { return is_classical() ? alpha() : 0.9 * alpha(); }
  /// The error probability of the confidence sequence, which is used at every other number of runs.
  double sequence_alpha() const { return fixed_runs && !is_classical() ? 0.1 * alpha() : alpha(); }

  /// Whether sampling stops as soon as a threshold is decided.
  bool is_test() const {
    return quantity.threshold && quantity.sampling == Sampling::Plain && !is_classical();
  }
  bool uses_sprt() const { return is_test() && goal.indifference && quantity.is_proportion(); }

  Precision precision() const;
  /// Whether the number of runs is known in advance.
  bool is_counted() const { return !is_test() && (!precision().half_width || (fixed_runs && !extension)); }
  /// Sampling stops after this many runs at the latest.
  std::uint64_t last_run() const;
  /// Returns the next look after `runs`: a number of runs at which the stopping rule is tested. Looks depend
  /// only on the plan, so the stopping point does not depend on timing. Every power of two from 64 on is a
  /// look. Stored campaigns rely on these positions: see docs/draws.md.
  std::uint64_t next_look(std::uint64_t runs) const;
};

/// Throws InputError if the goal is impossible for this quantity.
Plan make_plan(const Goal& goal, const Quantity& quantity);

}  // namespace assay::stats
