#include "kernel/methods/search.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernel/base/match.h"
#include "kernel/sim/stream.h"

namespace assay::methods {
namespace {

using sim::Verdict;

constexpr double usual_search_work = 2e11;
constexpr std::uint64_t kept_one_in = 4;
constexpr std::uint64_t fewest_candidates = 64;
constexpr std::uint32_t fewest_runs_per_trial = 16, most_runs_per_trial = 128;
/// The BSCC search at the step cap takes as long as this many steps.
constexpr double steps_of_an_undecided_run = 2e5;

bool has_window(const logic::Formula& formula) {
  return formula->kind == logic::Formula::Kind::Next || formula->window.earliest > 0 ||
         std::isfinite(formula->window.latest) || std::ranges::any_of(formula->operands, has_window);
}

/// Returns whether the best choice may depend on the step count. If not, a scheduler that observed the count
/// would only behave randomly.
bool gains_by_counting(const Brief& brief) {
  if (brief.model.time == ir::Time::Continuous) return false;
  return brief.model.script || brief.horizon ||
         match(
             brief.query.subject, [](const logic::Formula& formula) { return has_window(formula); },
             [](const logic::Measure&) { return true; },
             [](const logic::RewardQuery& reward) {
               return std::holds_alternative<logic::Cumulative>(reward.extent) ||
                      std::holds_alternative<logic::Instant>(reward.extent);
             });
}

SchedulerId draw_candidate(std::uint64_t seed, std::uint64_t number, bool may_count) {
  sim::Stream stream(seed, number, phase_of(Phase::Candidates));
  const auto bits = [&](unsigned count) { return stream.word() >> (32 - count); };
  SchedulerTraits traits{bits(SchedulerTraits::salt_bits), (1U << SchedulerTraits::view_bits) - 1, 0};
  // The candidate observes all variables, or about a half, a quarter or an eighth of them.
  for (std::uint32_t halvings = stream.below(4); halvings > 0; --halvings)
    traits.view &= bits(SchedulerTraits::view_bits);
  if (may_count && stream.below(2) == 1) traits.pace = 1 + std::min(stream.below(12), stream.below(12));
  return traits.id();
}

/// A scheduler whose runs are undecided would prove little and cost much, so such runs get a large penalty.
double merit(const sim::Outcome& outcome, const stats::Quantity& quantity) {
  const double sign = quantity.optimum == Optimum::Maximum ? 1 : -1;
  if (!quantity.is_reward)
    return outcome.verdict == Verdict::Undecided
               ? -2
               : sign * static_cast<double>(outcome.verdict == Verdict::Satisfied);
  if (outcome.verdict == Verdict::Undecided) return -1e100;
  return sign * (outcome.verdict == Verdict::Violated ? 1e200 : outcome.value);
}

struct Depths {
  std::vector<std::uint32_t> of_decided;
  double work_per_run = 0;
};

Depths try_at_random(const Brief& brief, const PlainSetup& setup, const Bench& bench, std::uint32_t step_cap,
                     std::uint64_t runs) {
  Rig rig = bench.rig_for(setup.program, {brief.rules.seed, step_cap});
  Depths depths;
  double steps = 0;
  std::array<sim::Setting, 3> settings{};
  const bool may_count = gains_by_counting(brief);
  rig.run(
      runs,
      [&](std::uint64_t run) {
        settings = setup.dials->set_to(draw_candidate(rig.seed(), run, may_count));
        return sim::Start{run, phase_of(Phase::Sounding), {}, settings};
      },
      [&](std::uint64_t, const sim::Outcome& outcome) {
        const bool is_capped = outcome.verdict == Verdict::Undecided && !outcome.faulted;
        if (!is_capped) depths.of_decided.push_back(outcome.steps);
        steps += outcome.steps + (is_capped && !brief.model.script ? steps_of_an_undecided_run : 0);
      });
  depths.work_per_run = rig.work(1, steps / static_cast<double>(runs));
  return depths;
}

}  // namespace

Search sound(const Brief& brief, const Tuning& tuning, const Bench& bench) {
  constexpr std::uint64_t runs = 256;
  const PlainSetup setup = set_up(brief, tuning);
  const auto capped = [&](double steps) {
    return static_cast<std::uint32_t>(std::min<double>(steps, brief.rules.max_steps));
  };
  std::uint32_t cap = capped(4096);
  Depths depths = try_at_random(brief, setup, bench, cap, runs);
  // Raise the cap until it truncates only the runs of schedulers that never reach a verdict.
  const auto longest = [&] { return depths.of_decided.empty() ? cap : std::ranges::max(depths.of_decided); };
  while (cap < brief.rules.max_steps &&
         (depths.of_decided.size() < runs / 8 || (depths.of_decided.size() < runs && longest() > cap / 4))) {
    cap = capped(8.0 * cap);
    depths = try_at_random(brief, setup, bench, cap, runs);
  }
  Search search{.step_cap = capped(std::max(8.0 * longest(), 1024.0))};
  if (search.step_cap != cap) depths = try_at_random(brief, setup, bench, search.step_cap, runs);

  const double affordable = brief.options.effort * usual_search_work / depths.work_per_run;
  const auto runs_in_all = [](std::uint64_t candidates, double runs_per_trial) {
    return static_cast<double>(candidates) * runs_per_trial * std::countr_zero(candidates) / 2;
  };
  const double most_candidates = std::min(16384 * std::max(brief.options.effort, 1.0), 0x1p18);
  std::uint64_t count = fewest_candidates;
  while (static_cast<double>(count * kept_one_in) <= most_candidates &&
         runs_in_all(count * kept_one_in, fewest_runs_per_trial) <= affordable)
    count *= kept_one_in;
  search.runs_per_trial = static_cast<std::uint32_t>(
      std::clamp<double>(affordable / runs_in_all(count, 1), fewest_runs_per_trial,
                         most_runs_per_trial * std::max(brief.options.effort, 1.0)));
  search.trials_per_round = count;
  search.scores.resize(count);
  const bool may_count = gains_by_counting(brief);
  for (std::uint64_t i = 0; i < count; ++i)
    search.candidates.push_back(draw_candidate(brief.rules.seed, i, may_count));
  return search;
}

Trial trial_ahead(const Search& search, std::uint64_t offset) {
  const std::uint64_t trials_each = search.trials_per_round / search.candidates.size();
  const std::uint64_t trial = search.trials_made + offset;
  return {search.candidates.at(trial / trials_each), trial % trials_each * search.runs_per_trial};
}

void score(Rig& rig, const Dials& dials, const stats::Quantity& quantity, const Search& search,
           std::span<const Trial> trials, std::span<double> scores) {
  const std::uint64_t each = search.runs_per_trial;
  std::vector<double> merits(trials.size() * each);
  std::array<sim::Setting, 3> settings{};
  rig.run(
      merits.size(),
      [&](std::uint64_t run) {
        const Trial& trial = trials[run / each];
        settings = dials.set_to(trial.scheduler);
        return sim::Start{trial.first_run + run % each, phase_of(Phase::Search, search.round), {}, settings};
      },
      [&](std::uint64_t run, const sim::Outcome& outcome) { merits[run] = merit(outcome, quantity); });
  std::ranges::fill(scores, 0);
  for (std::size_t run = 0; run < merits.size(); ++run)
    scores[run / each] += std::clamp(merits[run], -1e290, 1e290);
}

std::optional<SchedulerId> absorb(Search& search, std::span<const double> scores) {
  const std::uint64_t trials_each = search.trials_per_round / search.candidates.size();
  for (const double score : scores) search.scores.at(search.trials_made++ / trials_each) += score;
  if (search.trials_made < search.trials_per_round) return std::nullopt;

  std::vector<std::size_t> places(search.candidates.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](std::size_t place) { return std::pair(-search.scores[place], place); });
  std::vector<SchedulerId> best(places.size() / kept_one_in);
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = search.candidates[places[i]];
  if (best.size() == 1) return best.front();
  search.scores.assign(best.size(), 0);
  search.candidates = std::move(best);
  search.trials_made = 0;
  ++search.round;
  return std::nullopt;
}

}  // namespace assay::methods
