#pragma once

#include <cmath>
#include <optional>

#include "kernel/base/threshold.h"

/// Describes the quantity to estimate, as far as the statistics need to know it.
namespace assay::stats {

/// What one sample consists of. Files store the numeric values.
enum class Sampling : std::uint8_t {
  Plain,      ///< One Monte Carlo run.
  Splitting,  ///< One replication of importance splitting, an unbiased estimate of a small probability.
  Biasing,    ///< One run under importance sampling, weighted by its likelihood ratio.
  Batches,    ///< One long run, whose value is its average reward.
};

struct Quantity {
  bool is_reward = false;
  // Upper and lower bounds on the value of one sample.
  double ceiling = 1;
  double floor = 0;
  Sampling sampling = Sampling::Plain;
  bool is_complement = false;  ///< The rare event is the violation of the property.
  bool is_elusive = false;     ///< The pilot runs never reached the rare event, so sampling needs a budget.
  std::optional<Threshold> threshold;
  Optimum optimum = Optimum::None;  ///< Unless it is None, all samples use one scheduler.
  bool has_distribution = false;
  /// The number of quantities that are combined into one result. They share its error probability.
  std::uint32_t siblings = 1;
  double least_plausible = 0;  ///< For a rare event, the pilot's plain runs rule out any lower probability.

  bool is_bounded() const { return std::isfinite(ceiling) && std::isfinite(floor); }
  bool is_weighted() const { return sampling == Sampling::Splitting || sampling == Sampling::Biasing; }
  bool is_proportion() const { return !is_reward && sampling == Sampling::Plain; }
  bool operator==(const Quantity&) const = default;
};

}  // namespace assay::stats
