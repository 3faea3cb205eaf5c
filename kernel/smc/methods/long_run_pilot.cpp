#include "kernel/smc/methods/long_run_pilot.h"

#include <algorithm>
#include <numeric>

#include "kernel/support/diagnostic.h"
#include "kernel/support/option.h"

namespace assay::methods {
namespace {

using logic::LongRunAverage;

constexpr std::uint32_t pilot_runs = 32;
constexpr std::uint32_t steps_of_a_first_batch = 64;
constexpr double max_replications = 2048;
/// If all runs have the same mean, they are extended to this many steps to see whether that stays so.
constexpr double steps_of_a_steady_run = 3e5;
/// Runs that disagree may only be mixing slowly, so they get this many more doublings to converge.
constexpr int doublings_if_runs_disagree = 5;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Returns the sample autocovariance at the lag. At lag 0 this is the variance.
double autocovariance(std::span<const double> values, std::size_t lag = 0) {
  const double mean = mean_of(values);
  double sum = 0;
  for (std::size_t i = 0; i + lag < values.size(); ++i) sum += (values[i] - mean) * (values[i + lag] - mean);
  return sum / static_cast<double>(values.size() - 1);
}

/// The statistics of the pilot runs for one batch length. Each vector is indexed by run.
struct BatchMeansStatistics {
  std::vector<double> means = std::vector<double>(pilot_runs);
  // These describe the batch means within a run. They are 0 for a run that has reached an absorbing state.
  std::vector<double> variances = means, lag1_covariances = means, drifts = means;
  double longest_run = 0;
  std::uint32_t halted = 0;
  bool is_truncated = false;

  /// Returns the variance that rounding alone can cause among equal batches.
  double rounding_noise() const { return 1e-20 * mean_of(means) * mean_of(means); }
  bool are_batches_equal() const { return mean_of(variances) <= rounding_noise(); }
  bool looks_stationary() const {
    const double drift = mean_of(drifts);
    return are_batches_equal() ||
           (mean_of(lag1_covariances) <= 0.2 * mean_of(variances) &&
            drift * drift <= 9 * autocovariance(drifts) / pilot_runs + rounding_noise());
  }
  /// Returns true if the variance between runs is larger than the variance of their batches explains.
  bool runs_disagree() const {
    return autocovariance(means) > 3 * mean_of(variances) / LongRunAverage::batches + rounding_noise();
  }
};

class BatchLengthPilot {
 public:
  BatchLengthPilot(const QueryContext& context, const Tuning& tuning, const SimulatorFactory& factory)
      : context_(context),
        log_(factory.log),
        plain_(with_horizon_monitor(make_plain_program(context, tuning))),
        simulator_(factory.create(plain_.program, context.rules)) {}

  void tune(Tuning& tuning) {
    std::optional<double> first_disagreeing_length;
    int disagreements = 0;
    tuning.warnings.clear();
    tuning.batch_length = first_length();
    for (std::uint32_t round = 0;; ++round, tuning.batch_length *= 2) {
      BatchMeansStatistics statistics;
      auto& [means, variances, covariances, drifts, longest_run, halted, is_truncated] = statistics;
      log_.step_changing([&] { statistics = measure_batches(tuning.batch_length, round); }, means, variances,
                         covariances, drifts, longest_run, halted, is_truncated);
      if (statistics.is_truncated && round == 0)
        reject(context_.span, fmt::format("a long run needs more steps than {} allows", Option::MaxSteps),
               "raise it, or check that time can pass in the model");
      const bool is_last = statistics.is_truncated || statistics.longest_run > context_.rules.max_steps / 4.0;
      if (statistics.is_truncated) tuning.batch_length /= 4;
      if (statistics.halted == pilot_runs && !statistics.is_truncated) return;
      if (statistics.looks_stationary() && statistics.runs_disagree() && !statistics.is_truncated) {
        first_disagreeing_length = first_disagreeing_length.value_or(tuning.batch_length);
        if (++disagreements <= doublings_if_runs_disagree && !is_last) continue;
        tuning.batch_length = 4 * *first_disagreeing_length < tuning.batch_length
                                  ? 4 * *first_disagreeing_length
                                  : tuning.batch_length;
        tuning.warnings.emplace_back(fmt::format(
            "runs settle on different averages: the result is their mean, which is right if the model has "
            "several closed classes, but wrong if it only mixes slowly; a greater {} tells which",
            Option::Length));
        return;
      }
      if (statistics.looks_stationary() && !statistics.is_truncated &&
          (is_last || is_long_enough(statistics)))
        return;
      if (!is_last) continue;
      tuning.warnings.emplace_back(
          fmt::format("runs as long as the step cap allows have not forgotten their start, so the result may "
                      "be biased; {} raises the cap",
                      Option::MaxSteps));
      return;
    }
  }

 private:
  static PlainProgram with_horizon_monitor(PlainProgram plain) {
    logic::add_horizon_monitor(plain.program, steps_of_a_first_batch);
    return plain;
  }

  double first_length() {
    if (context_.model.time() == ir::Time::Discrete) return steps_of_a_first_batch;
    std::vector<double> times(pilot_runs);
    simulator_.run(
        pilot_runs,
        [](std::uint64_t run) {
          return simulation::RunStart{run, encode_phase(StreamPhase::BatchLength, 0, 1)};
        },
        [&](std::uint64_t run, const simulation::RunOutcome&) {
          times[run] = simulator_.last_state()[index(plain_.program.counters.time)];
        },
        1);
    std::ranges::sort(times);
    const double lower_quartile = times[pilot_runs / 4];
    return lower_quartile > 0 ? std::ldexp(1, std::ilogb(lower_quartile)) : 1;
  }

  BatchMeansStatistics measure_batches(double length, std::uint32_t round) {
    const LongRunAverage& run = *plain_.query.long_run();
    const simulation::VariableValue setting{run.batch_length, length};
    BatchMeansStatistics statistics;
    const auto record = [&](std::uint64_t number, const simulation::RunOutcome& outcome) {
      statistics.means[number] = outcome.value;
      statistics.longest_run = std::max<double>(statistics.longest_run, outcome.steps);
      statistics.is_truncated = statistics.is_truncated ||
                                (outcome.verdict == simulation::RunVerdict::Undecided && !outcome.faulted);
      const ir::State state = simulator_.last_state();
      const ir::StateView totals =
          ir::StateView(state).subspan(index(run.batch_totals.first), run.batch_totals.size);
      if (totals.back() < 0) {
        ++statistics.halted;
        return;
      }
      std::vector<double> batches(LongRunAverage::batches);
      for (std::size_t i = 0; i < batches.size(); ++i) batches[i] = (totals[i + 1] - totals[i]) / length;
      statistics.variances[number] = autocovariance(batches);
      statistics.lag1_covariances[number] = autocovariance(batches, 1);
      statistics.drifts[number] =
          mean_of(std::span(batches).first(LongRunAverage::batches / 4)) - mean_of(batches);
    };
    simulator_.run(
        pilot_runs,
        [&](std::uint64_t number) {
          return simulation::RunStart{
              number, encode_phase(StreamPhase::BatchLength, round), {}, {&setting, 1}};
        },
        record);
    return statistics;
  }

  bool is_long_enough(const BatchMeansStatistics& statistics) const {
    if (autocovariance(statistics.means) <= statistics.rounding_noise())
      return statistics.longest_run >= steps_of_a_steady_run;
    if (!context_.half_width) return statistics.longest_run >= steps_of_a_steady_run / 10;
    const double half_width = *context_.half_width * (context_.is_relative ? mean_of(statistics.means) : 1);
    return 4 * autocovariance(statistics.means) <= max_replications * half_width * half_width;
  }

  const QueryContext& context_;
  statespace::ReplayLog& log_;
  PlainProgram plain_;
  BatchSimulator simulator_;
};

}  // namespace

void tune_batch_length(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory) {
  BatchLengthPilot(context, tuning, factory).tune(tuning);
}

}  // namespace assay::methods
