#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "kernel/jobs/job.h"
#include "kernel/jobs/tally.h"
#include "kernel/stats/estimate.h"

namespace assay::jobs {

/// The course of one question: its plan, and what runs 0 to n - 1 have shown.
struct Inquiry {
  /// Takes the runs that it has not had yet, until its stopping rule holds. Returns the number of a run
  /// that was in error, if it meets one; it then takes nothing of that segment.
  std::optional<std::uint64_t> absorb(UnitRange runs, const Yield& yield);
  /// Forgets what the runs have shown, since no number can be trusted of a model that is in error.
  void fail(std::string message, std::optional<std::uint64_t> run);
  /// Goes on to a tighter precision, if it is not there already.
  void extend(const stats::Precision& precision);

  /// Whether the history has a row for this many runs.
  static bool is_milestone(std::uint64_t runs) { return runs >= 64 && std::has_single_bit(runs); }

  bool is_open() const { return standing == stats::Standing::Sampling && error.empty(); }
  stats::Estimate estimate() const;

  bool is_planned = false;  ///< Until then, the plan's quantity is only a safe guess.
  stats::Plan plan;
  Tally tally;
  stats::Standing standing = stats::Standing::Sampling;
  std::string error;  ///< Rendered.
  std::vector<stats::Counts> history;
  std::vector<std::uint8_t> verdicts;  ///< Of each run, if they are kept.
  std::vector<double> rewards;
};

}  // namespace assay::jobs
