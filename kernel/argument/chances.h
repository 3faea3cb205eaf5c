#pragma once

#include "kernel/argument/plan.h"
#include "kernel/stats/interval.h"

/// Probabilities that are split over cases.
namespace assay::argument {

/// How precise a sample is to be, and what it may cost.
struct Sampling {
  double alpha;       ///< The chance of being wrong, for each stratum.
  double half_width;  ///< For `P=?`.
  std::uint64_t runs;
};

struct Stratum {
  verify::Leaf leaf;
  std::string name;
  double weight;
};

/// The cases of the step that are sampled for one of its probabilities.
std::vector<Stratum> strata_of(const Step& step, std::size_t chance);

struct Sample {
  stats::Interval bounds{0, 1};
  std::vector<verify::Outcome> strata;  ///< Each over all its leaves.
  std::vector<stats::Interval> stratum_bounds;
  bool is_pending = false;
  bool is_out_of_runs = false;
};

/// Samples all strata in rounds, each with four times the runs of the last, until their bounds together
/// decide the statement. The bounds hold at any number of runs, so it does not matter when that is.
Sample sample(const std::vector<Stratum>& strata, const Statement& chance, const Sampling& sampling,
              verify::Docket& docket);

/// The weighted mean, rounded outwards. Without weights, the hull.
stats::Interval combine(const std::vector<stats::Interval>& bounds,
                        const std::optional<std::vector<double>>& weights);

/// Whether bounds on its probability show the statement to be true or false. `P=?` asks only that they are
/// narrow.
std::optional<bool> decide(const Statement& chance, const stats::Interval& bounds, double half_width);

}  // namespace assay::argument
