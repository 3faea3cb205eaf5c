#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "kernel/jobs/job.h"
#include "kernel/jobs/tally.h"
#include "kernel/logic/horizon.h"
#include "kernel/stats/distribution.h"
#include "kernel/stats/stopping.h"

namespace assay::jobs {

/// The error of the results that an error in another has stopped.
inline constexpr std::string_view not_checked = "not checked, because of an error in another result";

/// What the first so many runs had shown.
struct Milestone {
  stats::Counts counts;
  double mean;  ///< Of the samples. NaN if they are a proportion, and in files that lack it.
};

/// The course of one question: its plan, and what runs 0 to n - 1 have shown.
struct Inquiry {
  /// Takes the runs that it has not had yet, until its stopping rule holds. Returns the number of a run
  /// that was in error, if it meets one; it then takes nothing of that segment.
  std::optional<std::uint64_t> absorb(UnitRange runs, const Yield& yield);
  /// Before any run is taken.
  void aim_at(const stats::Quantity& quantity);
  /// Forgets what the runs have shown, since no number can be trusted of a model that is in error.
  void fail(std::string message, std::optional<std::uint64_t> run);
  /// Goes on to a tighter precision, if it is not there already.
  void extend(const stats::Precision& precision);

  /// Whether the history has a row for this many runs.
  static bool is_milestone(std::uint64_t runs) { return runs >= 64 && std::has_single_bit(runs); }

  bool is_open() const { return standing == stats::Standing::Sampling && error.empty(); }
  bool is_piloting() const { return tuning && !tuning->is_settled(); }
  /// Its strand's units that come before run 0.
  std::uint64_t pilot_units() const { return tuning ? tuning->units : 0; }
  /// Its value is NaN if undecided runs make that meaningless.
  stats::Estimate estimate() const;
  stats::Distribution distribution() const;
  /// Whether the runs that are undecided without a fault were ended by the horizon, and not by this step cap.
  bool is_cut_off_by_horizon(std::uint32_t max_steps) const {
    return plan.quantity.is_reward && judged && judged->is_cut && judged->last <= max_steps;
  }
  Milestone milestone() const;
  /// How many runs have put the property to the test, if that is counted.
  std::optional<std::uint64_t> triggered() const {
    return counts_triggers ? std::optional(tally.triggered) : std::nullopt;
  }
  /// Of what the samples are about, if that is not the quantity: its complement, or what one scheduler
  /// attains.
  std::optional<stats::Estimate> sampled_estimate() const;
  /// Reasons to doubt an approximate result, or to expect little of one.
  std::vector<std::string> warnings() const;

  bool is_planned = false;  ///< Until then, the plan's quantity is only a safe guess.
  stats::Plan plan;
  Tally tally;
  stats::Standing standing = stats::Standing::Sampling;
  std::string error;                      ///< Rendered.
  std::optional<methods::Tuning> tuning;  ///< If it has a pilot.
  bool counts_triggers = false;
  std::optional<logic::JudgedSteps> judged;  ///< If it has a horizon, and is planned.
  std::vector<Milestone> history;
  std::vector<std::uint8_t> verdicts;  ///< Of each run, if they are kept.
  std::vector<double> rewards;
};

}  // namespace assay::jobs
