#pragma once

#include "kernel/smc/stats/interval.h"
#include "kernel/verify/argument/proof_plan.h"

/// Stratified sampling of a probability that is split into cases. Each case is a *stratum*: it is sampled on
/// its own, and the probability is the weighted mean over the strata. Each stratum gets a *confidence
/// sequence*, which is a confidence interval that stays valid however often it is looked at.
///
/// A *step* is one claim of a structured proof, with the tasks that it needs. A *leaf* is one range of runs,
/// which a worker simulates as one unit. A *statement* compares a probability with a threshold, or asks for
/// its value (`P=?`).
namespace assay::argument {

/// The precision that a sample must reach, and its budget of runs.
struct StratumSamplingOptions {
  double alpha;       ///< The error probability of each stratum.
  double half_width;  ///< The target for `P=?`.
  std::uint64_t runs;
};

struct Stratum {
  verify::ProofLeaf leaf;  ///< The sampling task and the case. Each request adds a range of runs.
  std::string name;
  double weight;  ///< The probability of the case in the initial distribution.
};

/// Returns the cases that are sampled for the step's probability query with that index.
std::vector<Stratum> strata_of(const ProofStep& step, std::size_t probability_query);

struct StratifiedSample {
  stats::Interval bounds{0, 1};
  std::vector<verify::VerificationResult> strata;  ///< For each stratum, the merged result of its leaves.
  std::vector<stats::Interval> stratum_bounds;
  bool is_pending = false;
  bool is_out_of_runs = false;
};

/// Samples all strata in rounds, each with four times the runs of the last, until the combined bounds decide
/// the statement. Confidence sequences are valid at any number of runs, so stopping early is sound.
StratifiedSample sample_strata(const std::vector<Stratum>& strata, const ClaimStatement& probability_query,
                               const StratumSamplingOptions& sampling, verify::ObligationCache& cache);

/// Returns the weighted mean of the intervals, rounded outwards. Without weights, it returns their hull.
stats::Interval combine(const std::vector<stats::Interval>& bounds,
                        const std::optional<std::vector<double>>& weights);

/// Returns the statement's truth if the bounds on its probability decide it. `P=?` is true once they are
/// narrow enough.
std::optional<bool> decide(const ClaimStatement& probability_query, const stats::Interval& bounds,
                           double half_width);

}  // namespace assay::argument
