#pragma once

#include <cstdint>
#include <optional>

#include "kernel/stats/evidence.h"
#include "kernel/stats/interval.h"

namespace assay::stats {

/// When to stop. With neither a half-width nor runs, sampling goes on until it is stopped from outside.
struct Precision {
  std::optional<double> half_width;
  bool relative = false;
  std::optional<std::uint64_t> runs;  ///< Beside a relative half-width, it is a budget.

  bool operator==(const Precision&) const = default;
};

/// What the user asks for.
struct Goal {
  Precision precision;
  double confidence = 0.95;
  std::optional<std::uint64_t>
      family_size;       ///< If this many results are to hold together at that confidence.
  bool use_dkw = false;  ///< For rewards, in place of Bernstein's bound.
};

/// How the chance of being wrong is spent. That is settled before the first run and never changed, so
/// everything said of one quantity, early, at the end or after an extension, holds together.
struct Plan {
  Goal goal;
  Quantity quantity;
  /// The number of runs at which an interval for a fixed sample is due, if there is one.
  std::optional<std::uint64_t> fixed_runs;
  /// That interval, once sampling has gone past it.
  std::optional<Interval> fixed_bounds;
  /// A tighter precision that was asked for later.
  std::optional<Precision> extension;
  std::uint64_t run_limit = max_runs;

  double alpha() const { return (1 - goal.confidence) / static_cast<double>(goal.family_size.value_or(1)); }
  double fixed_alpha() const { return 0.9 * alpha(); }
  /// For the confidence sequence, which speaks at every other number of runs.
  double sequence_alpha() const { return fixed_runs ? 0.1 * alpha() : alpha(); }

  const Precision& precision() const { return extension ? *extension : goal.precision; }
  /// Whether the number of runs is known in advance.
  bool is_counted() const { return !precision().half_width || (fixed_runs && !extension); }
  /// Sampling stops here at the latest.
  std::uint64_t last_run() const;
  /// The next number of runs, after `runs`, at which the stopping rule is tested. It depends on nothing
  /// but the plan, so neither does the point at which sampling stops. Each power of two is a look.
  /// Stored campaigns rely on where these fall: see docs/draws.md.
  std::uint64_t next_look(std::uint64_t runs) const;
};

/// Throws InputError if the goal cannot be met.
Plan make_plan(const Goal& goal, const Quantity& quantity);

}  // namespace assay::stats
