#include "kernel/methods/long_run.h"

#include <algorithm>
#include <numeric>

#include "kernel/base/diagnostic.h"

namespace assay::methods {
namespace {

using logic::LongRun;

constexpr std::uint32_t pilot_runs = 32;
constexpr std::uint32_t steps_of_a_first_batch = 64;
constexpr double most_replications = 2048;
/// If all runs have the same mean, they are extended to this many steps to see whether that stays so.
constexpr double steps_of_a_steady_run = 3e5;
/// Runs that disagree may only be mixing slowly, so they get this many more doublings to converge.
constexpr int doublings_for_scatter = 5;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Returns the sample autocovariance at the lag. At lag 0 this is the variance.
double covariance(std::span<const double> values, std::size_t lag = 0) {
  const double mean = mean_of(values);
  double sum = 0;
  for (std::size_t i = 0; i + lag < values.size(); ++i) sum += (values[i] - mean) * (values[i + lag] - mean);
  return sum / static_cast<double>(values.size() - 1);
}

/// The statistics of the pilot runs for one batch length. Each vector is indexed by run.
struct Portrait {
  std::vector<double> means = std::vector<double>(pilot_runs);
  // These describe the batch means within a run. They are 0 for a run that has halted.
  std::vector<double> variances = means, lagged = means, drifts = means;
  double most_steps = 0;
  std::uint32_t halted = 0;
  bool is_cut_off = false;

  /// Returns the variance that rounding alone can cause among equal batches.
  double noise() const { return 1e-20 * mean_of(means) * mean_of(means); }
  bool is_flat() const { return mean_of(variances) <= noise(); }
  bool has_forgotten() const {
    const double drift = mean_of(drifts);
    return is_flat() || (mean_of(lagged) <= 0.2 * mean_of(variances) &&
                         drift * drift <= 9 * covariance(drifts) / pilot_runs + noise());
  }
  /// Returns true if the variance between runs is larger than the variance of their batches explains.
  bool scatters() const { return covariance(means) > 3 * mean_of(variances) / LongRun::batches + noise(); }
};

class LengthPilot {
 public:
  LengthPilot(const Brief& brief, const Tuning& tuning, const Bench& bench)
      : brief_(brief),
        setup_(with_onlooker(set_up(brief, tuning))),
        rig_(bench.rig_for(setup_.program, brief.rules)) {}

  void tune(Tuning& tuning) {
    std::optional<double> first_scattered;
    int scattered = 0;
    tuning.warnings.clear();
    tuning.batch_length = first_length();
    for (std::uint32_t round = 0;; ++round, tuning.batch_length *= 2) {
      const Portrait portrait = portray(tuning.batch_length, round);
      if (portrait.is_cut_off && round == 0)
        reject(brief_.span, "a long run needs more steps than --max-steps allows",
               "raise it, or check that time can pass in the model");
      const bool is_last = portrait.is_cut_off || portrait.most_steps > brief_.rules.max_steps / 4.0;
      if (portrait.is_cut_off) tuning.batch_length /= 4;
      if (portrait.halted == pilot_runs && !portrait.is_cut_off) return;
      if (portrait.has_forgotten() && portrait.scatters() && !portrait.is_cut_off) {
        first_scattered = first_scattered.value_or(tuning.batch_length);
        if (++scattered <= doublings_for_scatter && !is_last) continue;
        tuning.batch_length =
            4 * *first_scattered < tuning.batch_length ? 4 * *first_scattered : tuning.batch_length;
        tuning.warnings.emplace_back(
            "runs settle on different averages: the result is their mean, which is right if the model "
            "has several closed classes, but wrong if it only mixes slowly; a greater --length tells which");
        return;
      }
      if (portrait.has_forgotten() && !portrait.is_cut_off && (is_last || is_long_enough(portrait))) return;
      if (!is_last) continue;
      tuning.warnings.emplace_back(
          "runs as long as the step cap allows have not forgotten their start, so the result may be "
          "biased; --max-steps raises the cap");
      return;
    }
  }

 private:
  static PlainSetup with_onlooker(PlainSetup setup) {
    logic::add_onlooker(setup.program, steps_of_a_first_batch);
    return setup;
  }

  double first_length() {
    if (brief_.model.time == ir::Time::Discrete) return steps_of_a_first_batch;
    std::vector<double> times(pilot_runs);
    rig_.run(
        pilot_runs, [](std::uint64_t run) { return sim::Start{run, phase_of(Phase::Length, 0, 1)}; },
        [&](std::uint64_t run, const sim::Outcome&) {
          times[run] = rig_.last_state()[index(setup_.program.clock.time)];
        },
        1);
    std::ranges::sort(times);
    const double short_one = times[pilot_runs / 4];
    return short_one > 0 ? std::ldexp(1, std::ilogb(short_one)) : 1;
  }

  Portrait portray(double length, std::uint32_t round) {
    const LongRun& run = *setup_.query.long_run();
    const sim::Setting setting{run.batch_length, length};
    Portrait portrait;
    const auto record = [&](std::uint64_t number, const sim::Outcome& outcome) {
      portrait.means[number] = outcome.value;
      portrait.most_steps = std::max<double>(portrait.most_steps, outcome.steps);
      portrait.is_cut_off =
          portrait.is_cut_off || (outcome.verdict == sim::Verdict::Undecided && !outcome.faulted);
      const ir::State state = rig_.last_state();
      const ir::StateView marks = ir::StateView(state).subspan(index(run.marks.first), run.marks.size);
      if (marks.back() < 0) {
        ++portrait.halted;
        return;
      }
      std::vector<double> batches(LongRun::batches);
      for (std::size_t i = 0; i < batches.size(); ++i) batches[i] = (marks[i + 1] - marks[i]) / length;
      portrait.variances[number] = covariance(batches);
      portrait.lagged[number] = covariance(batches, 1);
      portrait.drifts[number] = mean_of(std::span(batches).first(LongRun::batches / 4)) - mean_of(batches);
    };
    rig_.run(
        pilot_runs,
        [&](std::uint64_t number) {
          return sim::Start{number, phase_of(Phase::Length, round), {}, {&setting, 1}};
        },
        record);
    return portrait;
  }

  bool is_long_enough(const Portrait& portrait) const {
    if (covariance(portrait.means) <= portrait.noise()) return portrait.most_steps >= steps_of_a_steady_run;
    if (!brief_.half_width) return portrait.most_steps >= steps_of_a_steady_run / 10;
    const double half_width = *brief_.half_width * (brief_.is_relative ? mean_of(portrait.means) : 1);
    return 4 * covariance(portrait.means) <= most_replications * half_width * half_width;
  }

  const Brief& brief_;
  PlainSetup setup_;
  Rig rig_;
};

}  // namespace

void tune_length(const Brief& brief, Tuning& tuning, const Bench& bench) {
  LengthPilot(brief, tuning, bench).tune(tuning);
}

}  // namespace assay::methods
