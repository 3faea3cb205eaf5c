#include "kernel/methods/rare.h"

#include <algorithm>

#include "kernel/methods/biasing.h"
#include "kernel/methods/splitting.h"
#include "kernel/stats/estimate.h"

namespace assay::methods {
namespace {

using stats::Sampling;

constexpr double usual_work_per_try = 2e10;
/// An event that is at least this likely is left to plain runs, whose bounds are sound.
constexpr double common = 0.01;
constexpr std::uint64_t fewest_hits = 16;
/// A method cannot notice a path to the event that it never takes, but plain runs can. Before a method is
/// chosen, plain runs get the work of `tries_for_cross_check` tries. Afterwards they get
/// `cross_check_work_fraction` times the work of the method's samples.
constexpr double tries_for_cross_check = 4;
constexpr double share_for_cross_check = 0.25;
/// Plain runs give sound bounds, so their work is divided by this factor when methods are compared.
constexpr double discount_of_plain_runs = 4;

/// A sampling method and its results in the pilot.
struct Candidate {
  Tuning tuning;
  stats::Evidence evidence;
  std::uint64_t hits = 0;
  double runs = 0, steps = 0, work = 0;

  void add(const Weighted& sample) {
    if (sample.value > 0 || sample.undecided > 0) sample.add_to(evidence);
    ++evidence.counts.runs;
    evidence.counts.undecided += sample.undecided > 0 ? 1 : 0;
    hits += sample.value > 0 ? 1 : 0;
    runs += static_cast<double>(sample.runs);
    steps += static_cast<double>(sample.steps);
  }

  /// Estimates the work for a relative error of 10%. If one value dominates the sample, the variance is
  /// underestimated, so biasing gets a penalty.
  double cost() const {
    const stats::Sample sample = evidence.lowest_sample();
    double variation = sample.deviation / sample.mean;
    if (tuning.sampling == Sampling::Biasing && is_dominated(evidence)) variation *= 3;
    return work / (tuning.is_weighted() ? 1 : discount_of_plain_runs) / sample.size *
           std::max(400 * variation * variation, static_cast<double>(fewest_for_student(tuning.sampling)));
  }

  /// Returns mean + errors * standard error.
  double mean(double errors) const {
    const stats::Sample sample = evidence.lowest_sample();
    return sample.mean + errors * sample.standard_error();
  }
};

class RarePilot {
 public:
  RarePilot(const Brief& brief, Tuning tuning, const Bench& bench)
      : brief_(brief),
        bench_(bench),
        tuning_(std::move(tuning)),
        budget_(usual_work_per_try * brief.options.effort),
        plain_setup_(set_up(brief, tuning_)),
        plain_rig_(bench.rig_for(plain_setup_.program, brief.rules)) {}

  Tuning choose() {
    const std::optional<Sampling> named =
        brief_.importance ? Sampling::Splitting : brief_.options.rare_method;
    Candidate plain = take_census();
    if (!named && plain.mean(0) >= common) return plain.tuning;
    if (!named && plain.hits >= fewest_hits) candidates_.push_back(plain);
    if (named != Sampling::Biasing) {
      using enum Importance;
      for (const Importance kind :
           brief_.importance ? std::vector{Given} : std::vector{Distance, Gap, Survival})
        try_splitting(kind);
    }
    if (named != Sampling::Splitting) {
      for (const double share : {0.8, 0.8 / 64, 0.8 / 4096}) try_biasing(share);
    }
    const bool has_tried_any = !candidates_.empty();
    if (has_tried_any) drop_contradicted(plain);
    if (!candidates_.empty()) return with_cross_check(cheapest(), plain);
    Tuning fallback = plain.tuning;
    fallback.is_elusive = plain.hits <= 1;  // A single hit may be luck.
    fallback.warnings.emplace_back(why_plain(has_tried_any));
    return fallback;
  }

 private:
  const char* why_plain(bool were_contradicted) const {
    if (were_contradicted) {
      return "plain runs meet the event far more often than any faster method found, so these are plain "
             "runs; "
             "an --importance that rises on every way to the event would be faster";
    }
    if (brief_.importance) {
      return "splitting by this importance did not get to the event, so these are plain runs; see that no "
             "dead "
             "end is more important than the event, or give a higher --effort";
    }
    return "no way was found to make the event likelier, so these are plain runs; it may be impossible, or "
           "need "
           "--importance or a higher --effort";
  }

  /// Makes `count` more plain runs, and adds them to each candidate in `plain`.
  void add_plain_runs(std::span<Candidate> plain, std::uint64_t count) {
    const std::uint64_t first = plain.front().evidence.counts.runs;
    plain_rig_.run(
        count, [&](std::uint64_t run) { return sim::Start{first + run, phase_of(Phase::Census)}; },
        [&](std::uint64_t, sim::Outcome outcome) {
          outcome.value = 1;
          for (Candidate& candidate : plain) candidate.add(weigh(outcome, candidate.tuning.is_complement));
        });
    for (Candidate& candidate : plain) candidate.work = plain_rig_.work(candidate.runs, candidate.steps);
  }

  Candidate take_census() {
    std::array<Candidate, 2> by_complement{{{tuning_}, {tuning_}}};
    by_complement[1].tuning.is_complement = true;
    for (const Candidate& any = by_complement.front(); any.runs < 65536 && 4 * any.work < budget_;)
      add_plain_runs(by_complement, std::max<std::uint64_t>(any.evidence.counts.runs, 64));
    tuning_.is_complement = by_complement[1].hits < by_complement[0].hits;
    return by_complement.at(tuning_.is_complement ? 1 : 0);
  }

  void drop_contradicted(Candidate& plain) {
    const double work = tries_for_cross_check * budget_;
    while (plain.work < work && plain.hits < fewest_hits) {
      const double affordable = std::ceil((work - plain.work) / plain.work * plain.runs);
      add_plain_runs({&plain, 1}, static_cast<std::uint64_t>(std::min(plain.runs, affordable)));
    }
    least_plausible_ = stats::plausible_range({plain.evidence.counts.runs, plain.hits}).lower;
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      return candidate.tuning.is_weighted() && candidate.mean(3) < least_plausible_;
    });
  }

  Tuning with_cross_check(const Candidate& chosen, const Candidate& plain) const {
    Tuning tuning = chosen.tuning;
    if (!tuning.is_weighted()) return tuning;
    tuning.least_plausible = least_plausible_;
    const double work_per_sample = chosen.work / static_cast<double>(chosen.evidence.counts.runs);
    tuning.plain_runs_per_sample = share_for_cross_check * work_per_sample / (plain.work / plain.runs);
    return tuning;
  }

  void try_splitting(Importance kind) {
    Candidate candidate{tuning_};
    Tuning& tuning = candidate.tuning;
    tuning.sampling = Sampling::Splitting;
    tuning.importance = kind;
    const std::optional<RareProgram> split = make_splitting_program(brief_, tuning);
    if (!split) return;
    Rig rig = bench_.rig_for(split->program, brief_.rules);
    tuning.levels = find_levels(rig, split->knob, tuning.is_complement, budget_);
    if (tuning.levels.empty()) return;
    for (std::uint64_t number = 0; number < 32 && (number < 4 || candidate.work < budget_); ++number) {
      candidate.add(replicate(rig, split->knob, tuning, number, Phase::Trial));
      candidate.work = rig.work(candidate.runs, candidate.steps);
    }
    if (candidate.hits > 0) candidates_.push_back(std::move(candidate));
  }

  void try_biasing(double greatest_share) {
    Candidate candidate{tuning_};
    Tuning& tuning = candidate.tuning;
    tuning.sampling = Sampling::Biasing;
    tuning.greatest_share = greatest_share;
    const std::optional<RareProgram> biased = make_biased_program(brief_, tuning);
    if (!biased) return;
    Rig rig = bench_.rig_for(biased->program, brief_.rules);
    sim::Setting setting{};
    for (std::uint64_t first = 0;
         2 * candidate.work < budget_ && (candidate.hits < 4000 || is_dominated(candidate.evidence));
         first = candidate.evidence.counts.runs) {
      rig.run(
          std::max<std::uint64_t>(first, 64),
          [&](std::uint64_t run) {
            return biased_start(biased->knob, tuning, rig.seed(), first + run, Phase::Trial, setting);
          },
          [&](std::uint64_t, const sim::Outcome& outcome) {
            candidate.add(weigh(outcome, tuning.is_complement));
          });
      candidate.work = rig.work(candidate.runs, candidate.steps);
    }
    if (candidate.hits >= fewest_hits) candidates_.push_back(std::move(candidate));
  }

  /// A method that misses the most likely paths has a low variance and a low estimate. So candidates whose
  /// estimate is clearly below that of another are skipped.
  const Candidate& cheapest() const {
    double at_least = 0;
    for (const Candidate& candidate : candidates_) at_least = std::max(at_least, candidate.mean(-2));
    return *std::ranges::min_element(candidates_, {}, [&](const Candidate& candidate) {
      return candidate.mean(3) < 0.7 * at_least ? ir::infinity : candidate.cost();
    });
  }

  const Brief& brief_;
  const Bench& bench_;
  Tuning tuning_;
  double budget_;
  PlainSetup plain_setup_;
  Rig plain_rig_;
  std::vector<Candidate> candidates_;
  double least_plausible_ = 0;
};

}  // namespace

void choose_rare_method(const Brief& brief, Tuning& tuning, const Bench& bench) {
  tuning = RarePilot(brief, tuning, bench).choose();
}

RareProgram make_rare_program(const Brief& brief, const Tuning& tuning) {
  return (tuning.sampling == Sampling::Splitting ? make_splitting_program : make_biased_program)(brief,
                                                                                                 tuning)
      .value();
}

}  // namespace assay::methods
