#pragma once

#include <cmath>
#include <optional>

#include "kernel/base/threshold.h"

namespace assay::stats {

/// What one sample is. Stored in files by number.
enum class Sampling : std::uint8_t {
  Plain,      ///< A run.
  Splitting,  ///< A replication, which yields an unbiased estimate of a rare event's probability.
  Biasing,    ///< A run that was pushed towards a rare event, and yields the weight that makes up for it.
  Batches,    ///< A long run, which yields its average.
};

/// What is being estimated.
struct Quantity {
  bool is_reward = false;
  // The most and the least that one sample can yield.
  double ceiling = 1;
  double floor = 0;
  Sampling sampling = Sampling::Plain;
  bool is_complement = false;  ///< The rare event is that the property is violated.
  bool is_elusive = false;     ///< A pilot found no way to the rare event, so sampling needs a budget.
  std::optional<Threshold> threshold;
  Optimum optimum = Optimum::None;  ///< With one, the samples are those of one scheduler.
  bool has_distribution = false;
  std::uint32_t siblings =
      1;  ///< So many quantities go into one result, and share its chance of being wrong.
  double least_plausible = 0;  ///< For a rare event: the pilot's plain runs contradict any lower probability.

  bool is_bounded() const { return std::isfinite(ceiling) && std::isfinite(floor); }
  bool is_weighted() const { return sampling == Sampling::Splitting || sampling == Sampling::Biasing; }
  bool is_proportion() const { return !is_reward && sampling == Sampling::Plain; }
  bool operator==(const Quantity&) const = default;
};

}  // namespace assay::stats
