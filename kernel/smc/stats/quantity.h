#pragma once

#include <cmath>
#include <optional>

#include "kernel/support/threshold.h"

/// Describes the quantity to estimate, as far as the statistics need to know it.
namespace assay::stats {

/// What one sample consists of. Files store the numeric values.
enum class SamplingMethod : std::uint8_t {
  Plain,           ///< One Monte Carlo run.
  Splitting,       ///< One replication of importance splitting, an unbiased estimate of a small probability.
  FailureBiasing,  ///< One run under importance sampling, weighted by its likelihood ratio.
  BatchMeans,      ///< One long run, whose value is its average reward.
};

struct EstimatedQuantity {
  bool is_reward = false;
  // Upper and lower bounds on the value of one sample.
  double ceiling = 1;
  double floor = 0;
  SamplingMethod sampling = SamplingMethod::Plain;
  bool is_complement = false;  ///< The rare event is the violation of the property.
  /// The pilot (the trial runs that tune a method) never reached the rare event, so sampling needs a
  /// budget.
  bool pilot_found_no_path = false;
  std::optional<Threshold> threshold;
  Optimum optimum = Optimum::None;  ///< Unless it is None, all samples use one scheduler.
  bool has_distribution = false;
  /// The number of quantities that are combined into one result. They share its error probability.
  std::uint32_t term_count = 1;
  /// For a rare event: the pilot's ordinary Monte Carlo runs rule out any lower probability.
  double pilot_lower_bound = 0;

  bool is_bounded() const { return std::isfinite(ceiling) && std::isfinite(floor); }
  bool is_weighted() const {
    return sampling == SamplingMethod::Splitting || sampling == SamplingMethod::FailureBiasing;
  }
  bool is_proportion() const { return !is_reward && sampling == SamplingMethod::Plain; }
  bool operator==(const EstimatedQuantity&) const = default;
};

}  // namespace assay::stats
