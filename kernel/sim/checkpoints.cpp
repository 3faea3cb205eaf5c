#include "kernel/sim/checkpoints.h"

#include <algorithm>
#include <bit>

namespace assay::sim {
namespace {

/// This constant and `max_bscc_size` affect verdicts, so they are part of the draw protocol (docs/draws.md).
constexpr std::uint32_t first_checkpoint = 256;
constexpr std::uint32_t earliest_search = 4096;
/// Exploring one state takes as long as about 1000 compiled steps, so this rate keeps searches cheap.
constexpr std::uint32_t steps_per_searched_state = 16384;

/// The limit is proportional to the step cap, because every run that reaches the cap pays for a search. It
/// also keeps the stored states within 32 MiB, unless that would be fewer than 1024 states.
std::size_t largest_trap(std::uint32_t max_steps, std::size_t state_size) {
  const std::size_t affordable =
      std::min<std::size_t>(max_steps / 64, (1U << 22U) / std::max<std::size_t>(state_size, 32));
  return std::max<std::size_t>(affordable, 1024);
}

/// For each state and move, a search copies a successor and tests a guard. The guard costs as much as copying
/// 50 variables.
std::size_t slowness_of_a_search(const ir::Program& program) {
  constexpr std::size_t in_a_small_model = 5000;
  return 1 + program.model.moves.size() * (program.state_size + 50) / in_a_small_model;
}

}  // namespace

Checkpoints::Checkpoints(const ir::Program& program, std::uint32_t max_steps)
    : program_(program),
      max_steps_(max_steps),
      max_states_(largest_trap(max_steps, program.state_size)),
      slowness_(slowness_of_a_search(program)),
      allowance_(10'000 / slowness_) {
  for (std::uint32_t i = 0; i < program.state_size; ++i) observed_.push_back(ir::VarId{i});
  for (const ir::Monitor& monitor : program.monitors) {
    std::optional<TrapFinder>& finder = finders_.emplace_back();
    if (!monitor.trap || program.model.script) continue;
    finder.emplace(program.model, *monitor.trap, max_states_);
    any_finder_ = true;
    if (monitor.value) observed_.push_back(*monitor.value);
    std::ranges::copy(
        program.model.expressions.variables_read({monitor.trap->satisfied, monitor.trap->violated}),
        std::back_inserter(observed_));
  }
  if (any_finder_) values_ = program.model.initial_state();
}

std::uint32_t Checkpoints::next_stop(std::uint32_t steps) const {
  return any_finder_ ? std::min(std::max(first_checkpoint, std::bit_ceil(steps + 1)), max_steps_)
                     : max_steps_;
}

std::uint32_t Checkpoints::first_search() const { return next_stop(earliest_search - 1); }

ir::State Checkpoints::snapshot_of(ir::StateView values) const {
  ir::State snapshot(observed_.size());
  std::ranges::transform(observed_, snapshot.begin(), [&](ir::VarId id) { return values[index(id)]; });
  return snapshot;
}

std::vector<Setting> Checkpoints::inspect(ir::StateView snapshot, std::uint32_t steps, Trail& trail,
                                          std::span<Outcome> outcomes) {
  trail.stops.push_back(steps);
  trail.snapshots.insert(trail.snapshots.end(), snapshot.begin(), snapshot.end());
  std::vector<Setting> as_they_were;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].verdict != Verdict::Open) continue;
    if (const std::optional<Outcome> caught = finders_[i] ? look_for_trap(i, trail, steps) : std::nullopt) {
      outcomes[i] = *caught;
      if (const auto value = program_.monitors[i].value)
        as_they_were.push_back({*value, values_[index(*value)]});
    } else if (steps == max_steps_) {
      outcomes[i] = {Verdict::Undecided, steps};
    }
  }
  return as_they_were;
}

std::optional<Outcome> Checkpoints::look_for_trap(std::size_t monitor, const Trail& trail,
                                                  std::uint32_t steps) {
  TrapFinder& finder = *finders_[monitor];
  const ir::TrapRule& rule = *program_.monitors[monitor].trap;
  const ir::StateView latest = ir::StateView(trail.snapshots).last(observed_.size());
  const Prospect prospect = investigate(finder, latest.first(program_.state_size), steps);
  if (prospect == Prospect::Hopeless && steps == max_steps_ && rule.sightings.empty()) {
    if (const std::optional<Verdict> verdict = apply(rule, latest, {})) return Outcome{*verdict, steps};
  }
  if (prospect != Prospect::Trapped) return std::nullopt;

  for (std::size_t i = 0; i < trail.stops.size(); ++i) {
    const ir::StateView snapshot =
        ir::StateView(trail.snapshots).subspan(i * observed_.size(), observed_.size());
    const ir::StateView state = snapshot.first(program_.state_size);
    if (finder.recall(state) != Prospect::Trapped) continue;
    if (const std::optional<Verdict> verdict = apply(rule, snapshot, finder.answers(state)))
      return Outcome{*verdict, trail.stops[i]};
  }
  return std::nullopt;
}

std::optional<Verdict> Checkpoints::apply(const ir::TrapRule& rule, ir::StateView snapshot,
                                          const std::vector<bool>& answers) {
  for (std::size_t i = 0; i < snapshot.size(); ++i) values_[index(observed_[i])] = snapshot[i];
  for (std::size_t i = 0; i < answers.size(); ++i)
    values_[index(rule.sightings[i].answer)] = answers[i] ? 1 : 0;
  if (ir::evaluate(program_.model.expressions, rule.satisfied, values_) != 0) return Verdict::Satisfied;
  if (ir::evaluate(program_.model.expressions, rule.violated, values_) != 0) return Verdict::Violated;
  return std::nullopt;
}

Prospect Checkpoints::investigate(TrapFinder& finder, ir::StateView state, std::uint32_t steps) {
  if (steps == max_steps_) return finder.search(state, max_states_).prospect;
  const std::size_t budget = std::max<std::size_t>(allowance_, steps / steps_per_searched_state / slowness_);
  if (steps < earliest_search || budget == 0) return finder.recall(state);
  const auto [prospect, states_seen] = finder.search(state, budget);
  if (prospect != Prospect::Trapped) allowance_ -= std::min(allowance_, states_seen);
  return prospect;
}

}  // namespace assay::sim
