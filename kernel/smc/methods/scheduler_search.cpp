#include "kernel/smc/methods/scheduler_search.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernel/simulation/random_stream.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using simulation::RunVerdict;

constexpr double default_search_work = 2e11;
constexpr std::uint64_t reduction_factor = 4;
constexpr std::uint64_t min_candidates = 64;
constexpr std::uint32_t min_runs_per_trial = 16, max_runs_per_trial = 128;
/// The BSCC search at the step cap takes as long as this many steps.
constexpr double steps_of_an_undecided_run = 2e5;

bool has_window(const logic::Formula& formula) {
  return formula->kind == logic::Formula::Kind::Next || formula->window.earliest > 0 ||
         std::isfinite(formula->window.latest) || std::ranges::any_of(formula->operands, has_window);
}

/// Returns whether the best choice may depend on the step count. If not, a scheduler that observed the count
/// would only behave randomly.
bool depends_on_step_count(const QueryContext& context) {
  if (context.model.time() == ir::Time::Continuous) return false;
  return context.model.tick() || context.horizon ||
         match(
             context.query.subject, [](const logic::Formula& formula) { return has_window(formula); },
             [](const logic::RunMeasure&) { return true; },
             [](const logic::StateExpression&) { return false; }, [](const logic::Filter&) { return false; },
             [](const logic::RewardQuery& reward) {
               return std::holds_alternative<logic::CumulativeReward>(reward.kind) ||
                      std::holds_alternative<logic::InstantaneousReward>(reward.kind);
             });
}

SchedulerId draw_candidate(std::uint64_t seed, std::uint64_t number, bool may_observe_steps) {
  simulation::RandomStream stream(seed, number, encode_phase(StreamPhase::SchedulerCandidates));
  const auto bits = [&](unsigned count) { return stream.word() >> (32 - count); };
  SchedulerFields fields{bits(SchedulerFields::salt_bits), (1U << SchedulerFields::observation_mask_bits) - 1,
                         0};
  // The candidate observes all variables, or about a half, a quarter or an eighth of them.
  for (std::uint32_t halvings = stream.uniform_below(4); halvings > 0; --halvings)
    fields.observation_mask &= bits(SchedulerFields::observation_mask_bits);
  if (may_observe_steps && stream.uniform_below(2) == 1)
    fields.step_resolution = 1 + std::min(stream.uniform_below(12), stream.uniform_below(12));
  return fields.id();
}

/// A scheduler whose runs are undecided would prove little and cost much, so such runs get a large penalty.
double run_score(const simulation::RunOutcome& outcome, const stats::EstimatedQuantity& quantity) {
  const double sign = quantity.optimum == Optimum::Maximum ? 1 : -1;
  if (!quantity.is_reward)
    return outcome.verdict == RunVerdict::Undecided
               ? -2
               : sign * static_cast<double>(outcome.verdict == RunVerdict::Satisfied);
  if (outcome.verdict == RunVerdict::Undecided) return -1e100;
  return sign * (outcome.verdict == RunVerdict::Violated ? 1e200 : outcome.value);
}

struct RunLengths {
  std::vector<std::uint32_t> decided;
  double work_per_run = 0;
};

RunLengths measure_random_schedulers(const QueryContext& context, const PlainProgram& plain,
                                     const SimulatorFactory& factory, std::uint32_t step_cap,
                                     std::uint64_t runs) {
  BatchSimulator simulator = factory.create(plain.program, {context.rules.seed, step_cap});
  RunLengths lengths;
  double steps = 0;
  std::array<simulation::VariableValue, 3> settings{};
  const bool may_observe_steps = depends_on_step_count(context);
  simulator.run(
      runs,
      [&](std::uint64_t run) {
        settings =
            plain.scheduler_parameters->values_for(draw_candidate(simulator.seed(), run, may_observe_steps));
        return simulation::RunStart{run, encode_phase(StreamPhase::SchedulerBudget), {}, settings};
      },
      [&](std::uint64_t, const simulation::RunOutcome& outcome) {
        const bool is_capped = outcome.verdict == RunVerdict::Undecided && !outcome.faulted;
        if (!is_capped) lengths.decided.push_back(outcome.steps);
        steps += outcome.steps + (is_capped && context.model.can_halt() ? steps_of_an_undecided_run : 0);
      });
  lengths.work_per_run = simulator.work(1, steps / static_cast<double>(runs));
  return lengths;
}

}  // namespace

SchedulerTournament estimate_search_budget(const QueryContext& context, const Tuning& tuning,
                                           const SimulatorFactory& factory) {
  constexpr std::uint64_t runs = 256;
  const PlainProgram plain = make_plain_program(context, tuning);
  const auto capped = [&](double steps) {
    return static_cast<std::uint32_t>(std::min<double>(steps, context.rules.max_steps));
  };
  std::uint32_t cap = capped(4096);
  RunLengths lengths;
  const auto measure = [&](std::uint32_t step_cap) {
    factory.log.step_changing(
        [&] { lengths = measure_random_schedulers(context, plain, factory, step_cap, runs); },
        lengths.decided, lengths.work_per_run);
  };
  measure(cap);
  // Raise the cap until it truncates only the runs of schedulers that never reach a verdict.
  const auto longest = [&] { return lengths.decided.empty() ? cap : std::ranges::max(lengths.decided); };
  while (cap < context.rules.max_steps &&
         (lengths.decided.size() < runs / 8 || (lengths.decided.size() < runs && longest() > cap / 4))) {
    cap = capped(8.0 * cap);
    measure(cap);
  }
  SchedulerTournament tournament{.step_cap = capped(std::max(8.0 * longest(), 1024.0))};
  if (tournament.step_cap != cap) measure(tournament.step_cap);

  const double affordable = context.options.effort * default_search_work / lengths.work_per_run;
  const auto runs_in_all = [](std::uint64_t candidates, double runs_per_trial) {
    return static_cast<double>(candidates) * runs_per_trial * std::countr_zero(candidates) / 2;
  };
  const double max_candidates = std::min(16384 * std::max(context.options.effort, 1.0), 0x1p18);
  std::uint64_t count = min_candidates;
  while (static_cast<double>(count * reduction_factor) <= max_candidates &&
         runs_in_all(count * reduction_factor, min_runs_per_trial) <= affordable)
    count *= reduction_factor;
  tournament.runs_per_trial = static_cast<std::uint32_t>(
      std::clamp<double>(affordable / runs_in_all(count, 1), min_runs_per_trial,
                         max_runs_per_trial * std::max(context.options.effort, 1.0)));
  tournament.trials_per_round = count;
  tournament.scores.resize(count);
  const bool may_observe_steps = depends_on_step_count(context);
  for (std::uint64_t i = 0; i < count; ++i)
    tournament.candidates.push_back(draw_candidate(context.rules.seed, i, may_observe_steps));
  return tournament;
}

SchedulerTrial upcoming_trial(const SchedulerTournament& tournament, std::uint64_t offset) {
  const std::uint64_t trials_each = tournament.trials_per_round / tournament.candidates.size();
  const std::uint64_t trial = tournament.trials_made + offset;
  return {tournament.candidates.at(trial / trials_each), trial % trials_each * tournament.runs_per_trial};
}

void score_trials(BatchSimulator& simulator, const SchedulerParameters& scheduler_parameters,
                  const stats::EstimatedQuantity& quantity, const SchedulerTournament& tournament,
                  std::span<const SchedulerTrial> trials, std::span<double> scores) {
  const std::uint64_t each = tournament.runs_per_trial;
  std::vector<double> run_scores(trials.size() * each);
  std::array<simulation::VariableValue, 3> settings{};
  simulator.run(
      run_scores.size(),
      [&](std::uint64_t run) {
        const SchedulerTrial& trial = trials[run / each];
        settings = scheduler_parameters.values_for(trial.scheduler);
        return simulation::RunStart{trial.first_run + run % each,
                                    encode_phase(StreamPhase::SchedulerSearch, tournament.round),
                                    {},
                                    settings};
      },
      [&](std::uint64_t run, const simulation::RunOutcome& outcome) {
        run_scores[run] = run_score(outcome, quantity);
      });
  std::ranges::fill(scores, 0);
  for (std::size_t run = 0; run < run_scores.size(); ++run)
    scores[run / each] += std::clamp(run_scores[run], -1e290, 1e290);
}

std::optional<SchedulerId> merge_trial_scores(SchedulerTournament& tournament,
                                              std::span<const double> scores) {
  const std::uint64_t trials_each = tournament.trials_per_round / tournament.candidates.size();
  for (const double score : scores) tournament.scores.at(tournament.trials_made++ / trials_each) += score;
  if (tournament.trials_made < tournament.trials_per_round) return std::nullopt;

  std::vector<std::size_t> ranking(tournament.candidates.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::sort(ranking, {}, [&](std::size_t candidate) {
    return std::pair(-tournament.scores[candidate], candidate);
  });
  std::vector<SchedulerId> best(ranking.size() / reduction_factor);
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = tournament.candidates[ranking[i]];
  if (best.size() == 1) return best.front();
  tournament.scores.assign(best.size(), 0);
  tournament.candidates = std::move(best);
  tournament.trials_made = 0;
  ++tournament.round;
  return std::nullopt;
}

void keep_better_scheduler(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory) {
  constexpr std::uint64_t runs = 4096;
  constexpr std::uint32_t step_cap = 1U << 16U;
  const stats::EstimatedQuantity quantity{
      .is_reward = !std::holds_alternative<logic::Formula>(context.query.subject),
      .optimum = context.optimum};
  const auto score = [&](const Tuning& candidate) {
    const PlainProgram plain = make_plain_program(context, candidate);
    std::vector<double> scores(runs);
    const auto start_of = [](std::uint64_t run) {
      return simulation::RunStart{run, encode_phase(StreamPhase::LearnedScheduler)};
    };
    const auto record = [&](std::uint64_t run, const simulation::RunOutcome& outcome) {
      scores[run] = run_score(outcome, quantity);
    };
    const simulation::RunRules rules{context.rules.seed, std::min(step_cap, context.rules.max_steps)};
    factory.log.step_changing([&] { factory.create(plain.program, rules).run(runs, start_of, record); },
                              scores);
    return std::accumulate(scores.begin(), scores.end(), 0.0);
  };
  const double learned_score = score({.learned_scheduler = tuning.learned_scheduler});
  if (learned_score >= score({.scheduler = tuning.scheduler})) {
    tuning.scheduler.reset();
  } else {
    tuning.learned_scheduler.clear();
  }
}

}  // namespace assay::methods
