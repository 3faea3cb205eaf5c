#include "kernel/simulation/bscc_check_schedule.h"

#include <algorithm>
#include <bit>

namespace assay::simulation {
namespace {

/// This constant and `max_bscc_size` affect verdicts, so they are part of the draw protocol
/// (docs/internals/draws.md).
constexpr std::uint32_t first_check_step = 256;
constexpr std::uint32_t earliest_search_step = 4096;
/// Exploring one state takes as long as about 1000 compiled steps, so this rate keeps searches cheap.
constexpr std::uint32_t steps_per_searched_state = 16384;

/// The limit is proportional to the step cap, because every run that reaches the cap pays for a search. It
/// also keeps the stored states within 32 MiB, unless that would be fewer than 1024 states.
std::size_t max_bscc_size(std::uint32_t max_steps, std::size_t state_size) {
  const std::size_t affordable =
      std::min<std::size_t>(max_steps / 64, (1U << 22U) / std::max<std::size_t>(state_size, 32));
  return std::max<std::size_t>(affordable, 1024);
}

/// For each state and move, a search copies a successor and tests a guard. The guard costs as much as copying
/// 50 variables.
std::size_t search_cost_factor(const ir::Program& program) {
  constexpr std::size_t small_model_cost = 5000;
  if (!program.model.can_halt()) return 1;
  return 1 + program.model.commands().moves.size() * (program.state_size + 50) / small_model_cost;
}

}  // namespace

BsccCheckSchedule::BsccCheckSchedule(const ir::Program& program, std::uint32_t max_steps)
    : program_(program),
      max_steps_(max_steps),
      max_states_(max_bscc_size(max_steps, program.state_size)),
      search_cost_factor_(search_cost_factor(program)),
      early_search_budget_(10'000 / search_cost_factor_) {
  for (std::uint32_t i = 0; i < program.state_size; ++i) snapshot_variables_.push_back(ir::VarId{i});
  for (const ir::Monitor& monitor : program.monitors) {
    std::optional<BsccDetector>& detector = detectors_.emplace_back();
    if (!monitor.bscc_rule || !program.model.can_halt()) continue;
    detector.emplace(program, *monitor.bscc_rule, max_states_);
    has_detector_ = true;
    if (monitor.value) snapshot_variables_.push_back(*monitor.value);
    std::ranges::copy(
        program.model.expressions.variables_read({monitor.bscc_rule->satisfied, monitor.bscc_rule->violated}),
        std::back_inserter(snapshot_variables_));
  }
  if (has_detector_) values_ = program.model.initial_state();
}

std::uint32_t BsccCheckSchedule::next_stop(std::uint32_t steps) const {
  return has_detector_ ? std::min(std::max(first_check_step, std::bit_ceil(steps + 1)), max_steps_)
                       : max_steps_;
}

std::uint32_t BsccCheckSchedule::first_search_step() const { return next_stop(earliest_search_step - 1); }

ir::State BsccCheckSchedule::take_snapshot(ir::StateView values) const {
  ir::State snapshot(snapshot_variables_.size());
  std::ranges::transform(snapshot_variables_, snapshot.begin(),
                         [&](ir::VarId id) { return values[index(id)]; });
  return snapshot;
}

std::vector<VariableValue> BsccCheckSchedule::check(ir::StateView snapshot, std::uint32_t steps,
                                                    BsccCheckHistory& history,
                                                    std::span<RunOutcome> outcomes) {
  history.stops.push_back(steps);
  history.snapshots.insert(history.snapshots.end(), snapshot.begin(), snapshot.end());
  std::vector<VariableValue> values_to_restore;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].verdict != RunVerdict::Pending) continue;
    if (const std::optional<RunOutcome> decided =
            detectors_[i] ? decide_in_bscc(i, history, steps) : std::nullopt) {
      outcomes[i] = *decided;
      if (const auto value = program_.monitors[i].value)
        values_to_restore.push_back({*value, values_[index(*value)]});
    } else if (steps == max_steps_) {
      outcomes[i] = {RunVerdict::Undecided, steps};
    }
  }
  return values_to_restore;
}

std::optional<RunOutcome> BsccCheckSchedule::decide_in_bscc(std::size_t monitor,
                                                            const BsccCheckHistory& history,
                                                            std::uint32_t steps) {
  BsccDetector& detector = *detectors_[monitor];
  const ir::BsccRule& rule = *program_.monitors[monitor].bscc_rule;
  const ir::StateView latest = ir::StateView(history.snapshots).last(snapshot_variables_.size());
  const StateClass state_class = classify_within_budget(detector, latest.first(program_.state_size), steps);
  if (state_class == StateClass::Prob0 && steps == max_steps_ && rule.occurrences.empty()) {
    if (const std::optional<RunVerdict> verdict = apply_rule(rule, latest, {}))
      return RunOutcome{*verdict, steps};
  }
  if (state_class != StateClass::InBscc) return std::nullopt;

  for (std::size_t i = 0; i < history.stops.size(); ++i) {
    const ir::StateView snapshot =
        ir::StateView(history.snapshots).subspan(i * snapshot_variables_.size(), snapshot_variables_.size());
    const ir::StateView state = snapshot.first(program_.state_size);
    if (detector.cached_class(state) != StateClass::InBscc) continue;
    if (const std::optional<RunVerdict> verdict =
            apply_rule(rule, snapshot, detector.occurrence_results(state)))
      return RunOutcome{*verdict, history.stops[i]};
  }
  return std::nullopt;
}

std::optional<RunVerdict> BsccCheckSchedule::apply_rule(const ir::BsccRule& rule, ir::StateView snapshot,
                                                        const std::vector<bool>& occurrence_results) {
  for (std::size_t i = 0; i < snapshot.size(); ++i) values_[index(snapshot_variables_[i])] = snapshot[i];
  for (std::size_t i = 0; i < occurrence_results.size(); ++i)
    values_[index(rule.occurrences[i].answer)] = occurrence_results[i] ? 1 : 0;
  if (ir::evaluate(program_.model.expressions, rule.satisfied, values_) != 0) return RunVerdict::Satisfied;
  if (ir::evaluate(program_.model.expressions, rule.violated, values_) != 0) return RunVerdict::Violated;
  return std::nullopt;
}

StateClass BsccCheckSchedule::classify_within_budget(BsccDetector& detector, ir::StateView state,
                                                     std::uint32_t steps) {
  if (steps == max_steps_) return detector.classify(state, max_states_).state_class;
  const std::size_t budget =
      std::max<std::size_t>(early_search_budget_, steps / steps_per_searched_state / search_cost_factor_);
  if (steps < earliest_search_step || budget == 0) return detector.cached_class(state);
  const auto [state_class, states_explored] = detector.classify(state, budget);
  if (state_class != StateClass::InBscc)
    early_search_budget_ -= std::min(early_search_budget_, states_explored);
  return state_class;
}

}  // namespace assay::simulation
