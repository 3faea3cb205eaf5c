#include "kernel/smc/methods/rare_event_pilot.h"

#include <algorithm>

#include "kernel/smc/methods/failure_biasing.h"
#include "kernel/smc/methods/importance_splitting.h"
#include "kernel/smc/stats/estimate.h"
#include "kernel/support/option.h"

// A *hit* is a sample that reaches the rare event. A *try* is the trial of one variant of a method, and gets
// a fixed amount of work (see BatchSimulator::work).

namespace assay::methods {
namespace {

using stats::SamplingMethod;

constexpr double default_work_per_try = 2e10;
/// An event that is at least this likely is left to plain runs, whose bounds are sound.
constexpr double common_event_probability = 0.01;
constexpr std::uint64_t min_hits = 16;
/// A method cannot notice a path to the event that it never takes, but plain runs can. Before a method is
/// chosen, plain runs get the work of `tries_for_cross_check` tries. Afterwards they get
/// `cross_check_work_fraction` times the work of the method's samples.
constexpr double tries_for_cross_check = 4;
constexpr double cross_check_work_fraction = 0.25;
/// Plain runs give sound bounds, so their work is divided by this factor when methods are compared.
constexpr double discount_of_plain_runs = 4;

/// A sampling method and its results in the pilot.
struct MethodCandidate {
  Tuning tuning;
  stats::SampleStatistics statistics;
  std::uint64_t hits = 0;
  double runs = 0, steps = 0, work = 0;

  void add(const WeightedSample& sample) {
    if (sample.value > 0 || sample.undecided > 0) sample.add_to(statistics);
    ++statistics.counts.runs;
    statistics.counts.undecided += sample.undecided > 0 ? 1 : 0;
    hits += sample.value > 0 ? 1 : 0;
    runs += static_cast<double>(sample.runs);
    steps += static_cast<double>(sample.steps);
  }

  /// Writes the members that `add` changes to a record of the checkpoint log.
  void put_samples(WordBuffer& record) const {
    for (const stats::Moments* moments :
         {&statistics.decided, &statistics.undecided_lower, &statistics.undecided_upper}) {
      for (const stats::ExactSum* sum : {&moments->sum, &moments->sum_of_squares}) {
        record.put(sum->first_digit());
        record.put(sum->digits());
      }
    }
    record.put(statistics.counts);
    record.put(hits);
    for (const double value : {statistics.max_sample, runs, steps}) record.put(value);
  }

  void get_samples(WordReader& record) {
    for (stats::Moments* moments :
         {&statistics.decided, &statistics.undecided_lower, &statistics.undecided_upper}) {
      for (stats::ExactSum* sum : {&moments->sum, &moments->sum_of_squares})
        *sum = {record.get<int>(), record.get<std::vector<std::int64_t>>()};
    }
    statistics.counts = record.get<stats::OutcomeCounts>();
    hits = record.get<std::uint64_t>();
    for (double* value : {&statistics.max_sample, &runs, &steps}) *value = record.get<double>();
  }

  /// Estimates the work for a relative error of 10%. If one value dominates the sample, the variance is
  /// underestimated, so biasing gets a penalty.
  double cost() const {
    const stats::SampleSummary sample = statistics.lower_summary();
    double variation = sample.standard_deviation / sample.mean;
    if (tuning.sampling == SamplingMethod::FailureBiasing && is_dominated_by_one_sample(statistics))
      variation *= 3;
    return work / (tuning.is_weighted() ? 1 : discount_of_plain_runs) / sample.size *
           std::max(400 * variation * variation,
                    static_cast<double>(min_samples_for_student(tuning.sampling)));
  }

  /// Returns mean + errors * standard error.
  double mean_plus_errors(double errors) const {
    const stats::SampleSummary sample = statistics.lower_summary();
    return sample.mean + errors * sample.standard_error();
  }
};

class RareEventPilot {
 public:
  RareEventPilot(const QueryContext& context, Tuning tuning, const SimulatorFactory& factory)
      : context_(context),
        factory_(factory),
        tuning_(std::move(tuning)),
        budget_(default_work_per_try * context.options.effort),
        plain_program_(make_plain_program(context, tuning_)),
        plain_simulator_(factory.create(plain_program_.program, context.rules)) {}

  Tuning choose() {
    const std::optional<SamplingMethod> requested_method =
        context_.importance ? SamplingMethod::Splitting : context_.options.rare_method;
    MethodCandidate plain = run_plain_pilot();
    if (!requested_method && plain.mean_plus_errors(0) >= common_event_probability) return plain.tuning;
    if (!requested_method && plain.hits >= min_hits) candidates_.push_back(plain);
    if (requested_method != SamplingMethod::FailureBiasing) {
      using enum ImportanceKind;
      for (const ImportanceKind kind :
           context_.importance ? std::vector{Given} : std::vector{Distance, Gap, Survival})
        try_splitting(kind);
    }
    if (requested_method != SamplingMethod::Splitting) {
      for (const double bias : {0.8, 0.8 / 64, 0.8 / 4096}) try_biasing(bias);
    }
    const bool has_tried_any = !candidates_.empty();
    if (has_tried_any) drop_contradicted(plain);
    if (!candidates_.empty()) return with_cross_check(cheapest(), plain);
    Tuning fallback = plain.tuning;
    fallback.pilot_found_no_path = plain.hits <= 1;  // A single hit may be luck.
    fallback.warnings.emplace_back(plain_runs_warning(has_tried_any));
    return fallback;
  }

 private:
  std::string plain_runs_warning(bool were_contradicted) const {
    if (were_contradicted) {
      return fmt::format(
          "plain runs meet the event far more often than any faster method found, so these are plain runs; "
          "an {} that rises on every way to the event would be faster",
          Option::Importance);
    }
    if (context_.importance) {
      return fmt::format(
          "splitting by this importance did not get to the event, so these are plain runs; see that no dead "
          "end is more important than the event, or give a higher {}",
          Option::Effort);
    }
    return fmt::format(
        "no way was found to make the event likelier, so these are plain runs; it may be impossible, or need "
        "{} or a higher {}",
        Option::Importance, Option::Effort);
  }

  /// Calls `simulate`, which adds samples to the candidates, as one step of the checkpoint log. After a
  /// restart, the samples are read from the log instead.
  void add_samples(std::span<MethodCandidate> candidates, const BatchSimulator& simulator,
                   const std::function<void()>& simulate) const {
    factory_.log.step(
        [&](WordBuffer& record) {
          simulate();
          for (const MethodCandidate& candidate : candidates) candidate.put_samples(record);
        },
        [&](WordReader& record) {
          for (MethodCandidate& candidate : candidates) candidate.get_samples(record);
        });
    for (MethodCandidate& candidate : candidates)
      candidate.work = simulator.work(candidate.runs, candidate.steps);
  }

  /// Makes `count` more plain runs, and adds them to each candidate in `plain`.
  void add_plain_runs(std::span<MethodCandidate> plain, std::uint64_t count) {
    const std::uint64_t first = plain.front().statistics.counts.runs;
    add_samples(plain, plain_simulator_, [&] {
      plain_simulator_.run(
          count,
          [&](std::uint64_t run) {
            return simulation::RunStart{first + run, encode_phase(StreamPhase::PlainPilot)};
          },
          [&](std::uint64_t, simulation::RunOutcome outcome) {
            outcome.value = 1;
            for (MethodCandidate& candidate : plain)
              candidate.add(weighted_sample(outcome, candidate.tuning.is_complement));
          });
    });
  }

  MethodCandidate run_plain_pilot() {
    std::array<MethodCandidate, 2> by_complement{{{tuning_}, {tuning_}}};
    by_complement[1].tuning.is_complement = true;
    for (const MethodCandidate& any = by_complement.front(); any.runs < 65536 && 4 * any.work < budget_;)
      add_plain_runs(by_complement, std::max<std::uint64_t>(any.statistics.counts.runs, 64));
    tuning_.is_complement = by_complement[1].hits < by_complement[0].hits;
    return by_complement.at(tuning_.is_complement ? 1 : 0);
  }

  void drop_contradicted(MethodCandidate& plain) {
    const double work = tries_for_cross_check * budget_;
    while (plain.work < work && plain.hits < min_hits) {
      const double affordable = std::ceil((work - plain.work) / plain.work * plain.runs);
      add_plain_runs({&plain, 1}, static_cast<std::uint64_t>(std::min(plain.runs, affordable)));
    }
    pilot_lower_bound_ = stats::plausible_range({plain.statistics.counts.runs, plain.hits}).lower;
    std::erase_if(candidates_, [&](const MethodCandidate& candidate) {
      return candidate.tuning.is_weighted() && candidate.mean_plus_errors(3) < pilot_lower_bound_;
    });
  }

  Tuning with_cross_check(const MethodCandidate& chosen, const MethodCandidate& plain) const {
    Tuning tuning = chosen.tuning;
    if (!tuning.is_weighted()) return tuning;
    tuning.pilot_lower_bound = pilot_lower_bound_;
    const double work_per_sample = chosen.work / static_cast<double>(chosen.statistics.counts.runs);
    tuning.plain_runs_per_sample = cross_check_work_fraction * work_per_sample / (plain.work / plain.runs);
    return tuning;
  }

  void try_splitting(ImportanceKind kind) {
    MethodCandidate candidate{tuning_};
    Tuning& tuning = candidate.tuning;
    tuning.sampling = SamplingMethod::Splitting;
    tuning.importance = kind;
    const std::optional<RareEventProgram> split = make_splitting_program(context_, tuning);
    if (!split) return;
    BatchSimulator simulator = factory_.create(split->program, context_.rules);
    factory_.log.step_changing(
        [&] {
          tuning.levels = find_levels(simulator, split->method_parameter, tuning.is_complement, budget_);
        },
        tuning.levels);
    if (tuning.levels.empty()) return;
    for (std::uint64_t number = 0; number < 32 && (number < 4 || candidate.work < budget_); ++number) {
      add_samples({&candidate, 1}, simulator, [&] {
        candidate.add(
            run_replication(simulator, split->method_parameter, tuning, number, StreamPhase::MethodTrial));
      });
    }
    if (candidate.hits > 0) candidates_.push_back(std::move(candidate));
  }

  void try_biasing(double max_bias) {
    MethodCandidate candidate{tuning_};
    Tuning& tuning = candidate.tuning;
    tuning.sampling = SamplingMethod::FailureBiasing;
    tuning.max_bias = max_bias;
    const std::optional<RareEventProgram> biased = make_biased_program(context_, tuning);
    if (!biased) return;
    BatchSimulator simulator = factory_.create(biased->program, context_.rules);
    simulation::VariableValue setting{};
    for (std::uint64_t first = 0; 2 * candidate.work < budget_ &&
                                  (candidate.hits < 4000 || is_dominated_by_one_sample(candidate.statistics));
         first = candidate.statistics.counts.runs) {
      add_samples({&candidate, 1}, simulator, [&] {
        simulator.run(
            std::max<std::uint64_t>(first, 64),
            [&](std::uint64_t run) {
              return biased_start(biased->method_parameter, tuning, simulator.seed(), first + run,
                                  StreamPhase::MethodTrial, setting);
            },
            [&](std::uint64_t, const simulation::RunOutcome& outcome) {
              candidate.add(weighted_sample(outcome, tuning.is_complement));
            });
      });
    }
    if (candidate.hits >= min_hits) candidates_.push_back(std::move(candidate));
  }

  /// A method that misses the most likely paths has a low variance and a low estimate. So candidates whose
  /// estimate is clearly below that of another are skipped.
  const MethodCandidate& cheapest() const {
    double at_least = 0;
    for (const MethodCandidate& candidate : candidates_)
      at_least = std::max(at_least, candidate.mean_plus_errors(-2));
    return *std::ranges::min_element(candidates_, {}, [&](const MethodCandidate& candidate) {
      return candidate.mean_plus_errors(3) < 0.7 * at_least ? ir::infinity : candidate.cost();
    });
  }

  const QueryContext& context_;
  const SimulatorFactory& factory_;
  Tuning tuning_;
  double budget_;
  PlainProgram plain_program_;
  BatchSimulator plain_simulator_;
  std::vector<MethodCandidate> candidates_;
  double pilot_lower_bound_ = 0;
};

}  // namespace

void choose_rare_method(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory) {
  tuning = RareEventPilot(context, tuning, factory).choose();
}

RareEventProgram make_rare_program(const QueryContext& context, const Tuning& tuning) {
  return (tuning.sampling == SamplingMethod::Splitting ? make_splitting_program : make_biased_program)(
             context, tuning)
      .value();
}

}  // namespace assay::methods
