#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <array>
#include "kernel/logic/query.h"
#include "kernel/smc/stats/quantity.h"

/// The options and tuned parameters of the methods that need more than *plain* runs, which are ordinary Monte
/// Carlo runs of the unchanged model. A *pilot* is a set of trial runs that tunes the method, on separate
/// random streams, and fresh samples with the tuned parameters then give the result. The enumerations in this
/// file are stored by number, so do not reorder them.
namespace assay::methods {

using SchedulerId = std::uint64_t;
inline constexpr SchedulerId max_scheduler = (SchedulerId{1} << 53U) - 1;

/// The options that the user sets.
struct MethodOptions {
  bool is_rare = false;
  std::optional<stats::SamplingMethod> rare_method;
  std::optional<SchedulerId> scheduler;
  std::optional<double> length;  ///< The length of each run of a long-run query.
  double effort = 1;             ///< The work of the pilots, as a multiple of the default.
};

enum class PilotStage : std::uint8_t {
  BatchLength,      ///< Finds how long a long run must be.
  SchedulerBudget,  ///< Finds how large a scheduler search the budget allows.
  SchedulerSearch,  ///< The only stage that consists of many work units.
  RareEvent,
  ChoiceDetection,   ///< Finds out whether runs meet a choice that may matter, and so need a scheduler.
  LearnedScheduler,  ///< Compares the learned scheduler with the winner of the search.
};

/// The kinds of importance function for splitting. An importance is higher closer to the rare event.
enum class ImportanceKind : std::uint8_t { Given, Distance, Gap, Survival };

constexpr std::string_view name_of(ImportanceKind importance) {
  constexpr std::array<std::string_view, 4> names{"given", "distance", "gap", "survival"};
  return names.at(static_cast<std::size_t>(importance));
}

struct SplittingLevel {
  double threshold;  ///< A run passes when its importance reaches this value, or when it hits the rare event.
  std::uint32_t runs;
};

/// The state of a tournament among schedulers. Every round divides the same number of trials among the
/// remaining candidates, and the best quarter of them advance.
struct SchedulerTournament {
  std::uint32_t step_cap = 0;
  std::uint32_t runs_per_trial = 0;
  std::uint32_t round = 0;
  std::uint64_t trials_per_round = 0;
  std::uint64_t trials_made = 0;
  std::vector<SchedulerId> candidates;
  std::vector<double> scores;  ///< Indexed by candidate. Higher is better.
};

/// The parameters that the pilot of one query has determined so far.
struct Tuning {
  std::vector<PilotStage> stages;  ///< The stages that are not finished yet.
  std::uint64_t units = 0;         ///< The number of work units that the pilot has completed.

  std::optional<SchedulerId> scheduler;
  SchedulerTournament tournament;
  /// The table of the scheduler that the numerical engine had found when it gave up, until it is beaten.
  std::string learned_scheduler;
  bool stops_at_choices = false;  ///< No scheduler is used, and a run that meets a choice is undecided.
  bool reduces_choices = false;   ///< With `stops_at_choices`: a choice that only interleaves stops no run.
  double batch_length = 32;

  stats::SamplingMethod sampling =
      stats::SamplingMethod::Plain;  ///< This and the next seven are for rare events.
  bool is_complement = false;
  bool pilot_found_no_path = false;
  ImportanceKind importance = ImportanceKind::Given;
  std::vector<SplittingLevel> levels;
  /// The largest probability that failure biasing gives to unlikely choices.
  double max_bias = 0;
  double plain_runs_per_sample = 0;  ///< Plain runs are made alongside the weighted samples to check them.
  double pilot_lower_bound = 0;      ///< The pilot's plain runs contradict any lower probability.

  std::vector<std::string> warnings;

  double run_length() const {
    return batch_length * (logic::LongRunAverage::warm_up + logic::LongRunAverage::batches);
  }
  /// Returns how many plain runs accompany the first `samples` weighted samples.
  std::uint64_t plain_runs_for(std::uint64_t samples) const {
    return static_cast<std::uint64_t>(std::ceil(plain_runs_per_sample * static_cast<double>(samples)));
  }
  bool uses_learned_scheduler() const { return !scheduler && !learned_scheduler.empty(); }
  bool is_finished() const { return stages.empty(); }
  bool is_searching() const { return !is_finished() && stages.front() == PilotStage::SchedulerSearch; }
  bool is_weighted() const { return sampling != stats::SamplingMethod::Plain; }
};

}  // namespace assay::methods
