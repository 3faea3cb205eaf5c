#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <array>
#include "kernel/logic/query.h"
#include "kernel/stats/quantity.h"

/// Some questions need more than plain runs. A pilot then tunes a method, on random streams of its own, and
/// the samples that count are made afresh with what it has settled. Enumerations here are stored by number.
namespace assay::methods {

using SchedulerId = std::uint64_t;
inline constexpr SchedulerId max_scheduler = (SchedulerId{1} << 53U) - 1;

/// What the user settles.
struct Options {
  bool is_rare = false;
  std::optional<stats::Sampling> rare_method;
  std::optional<SchedulerId> scheduler;
  std::optional<double> length;  ///< Of a long run.
  double effort = 1;             ///< Of pilots, as a multiple of the usual.
};

enum class Stage : std::uint8_t {
  Length,    ///< Finds how long a long run must be.
  Sounding,  ///< Finds what a search for a scheduler can afford.
  Search,    ///< The only one of many units.
  Rare,
};

/// A number that is higher nearer to the rare event.
enum class Importance : std::uint8_t { Given, Distance, Gap, Survival };

constexpr std::string_view name_of(Importance importance) {
  constexpr std::array<std::string_view, 4> names{"given", "distance", "gap", "survival"};
  return names.at(static_cast<std::size_t>(importance));
}

struct Level {
  double bar;  ///< A run passes once its importance is this high, or on a hit.
  std::uint32_t runs;
};

/// A tournament among schedulers. In each round those that are left share as many trials, and a quarter go
/// on.
struct Search {
  std::uint32_t step_cap = 0;
  std::uint32_t runs_per_trial = 0;
  std::uint32_t round = 0;
  std::uint64_t trials_per_round = 0;
  std::uint64_t trials_made = 0;
  std::vector<SchedulerId> candidates;
  std::vector<double> scores;  ///< By candidate. Higher is better.
};

/// What the pilots of one question have settled so far.
struct Tuning {
  std::vector<Stage> stages;  ///< Yet to be finished.
  std::uint64_t units = 0;    ///< Of work that they have taken.

  std::optional<SchedulerId> scheduler;
  Search search;
  double batch_length = 32;

  stats::Sampling sampling = stats::Sampling::Plain;  ///< For a rare event, as are the next seven.
  bool is_complement = false;
  bool is_elusive = false;
  Importance importance = Importance::Given;
  std::vector<Level> levels;
  double greatest_share = 0;         ///< That biasing gives to unlikely choices.
  double plain_runs_per_sample = 0;  ///< That are made beside the weighted samples, to check them.
  double least_plausible = 0;        ///< See stats::Quantity.

  std::vector<std::string> warnings;

  double run_length() const { return batch_length * (logic::LongRun::warm_up + logic::LongRun::batches); }
  /// How many plain runs go with the first so many samples.
  std::uint64_t plain_runs_for(std::uint64_t samples) const {
    return static_cast<std::uint64_t>(std::ceil(plain_runs_per_sample * static_cast<double>(samples)));
  }
  bool is_settled() const { return stages.empty(); }
  bool is_searching() const { return !is_settled() && stages.front() == Stage::Search; }
  bool is_weighted() const { return sampling != stats::Sampling::Plain; }
};

}  // namespace assay::methods
