#include "kernel/sim/checkpoints.h"

#include <algorithm>
#include <bit>

namespace assay::sim {
namespace {

/// This and `largest_trap` settle verdicts, so they are part of the draw protocol.
constexpr std::uint32_t first_checkpoint = 256;
constexpr std::uint32_t first_search = 4096;
/// Searching one state takes as long as about a thousand compiled steps.
constexpr std::uint32_t steps_per_searched_state = 16384;

/// In proportion to the cap, where every run pays for a search, and within 32 MiB of states.
std::size_t largest_trap(std::uint32_t max_steps, std::size_t state_size) {
  const std::size_t affordable =
      std::min<std::size_t>(max_steps / 64, (1U << 22U) / std::max<std::size_t>(state_size, 32));
  return std::max<std::size_t>(affordable, 1024);
}

}  // namespace

Checkpoints::Checkpoints(const ir::Program& program, std::uint32_t max_steps)
    : program_(program), max_steps_(max_steps), max_states_(largest_trap(max_steps, program.state_size)) {
  for (const ir::Monitor& monitor : program.monitors) {
    std::optional<TrapFinder>& finder = finders_.emplace_back();
    if (monitor.trap && !program.model.script)
      finder.emplace(program.model, monitor.trap->escape, max_states_);
    any_finder_ = any_finder_ || finder.has_value();
  }
}

std::uint32_t Checkpoints::next_stop(std::uint32_t steps) const {
  return any_finder_ ? std::min(std::max(first_checkpoint, std::bit_ceil(steps + 1)), max_steps_)
                     : max_steps_;
}

void Checkpoints::inspect(ir::StateView state, std::uint32_t steps, Trail& trail,
                          std::span<Outcome> outcomes) {
  const bool at_cap = steps == max_steps_;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].verdict != Verdict::Open) continue;
    const Prospect prospect = finders_[i] ? investigate(*finders_[i], state, steps) : Prospect::Open;
    if (prospect == Prospect::Trapped || (prospect == Prospect::Hopeless && at_cap)) {
      std::uint32_t caught = first_checkpoint;
      for (ir::StateView rest = trail; caught < steps; caught *= 2, rest = rest.subspan(state.size())) {
        if (finders_[i]->recall(rest.first(state.size())) == Prospect::Trapped) break;
      }
      outcomes[i] = {program_.monitors[i].trap->satisfied ? Verdict::Satisfied : Verdict::Violated,
                     std::min(caught, steps)};
    } else if (at_cap) {
      outcomes[i] = {Verdict::Undecided, steps};
    }
  }
  trail.insert(trail.end(), state.begin(), state.end());
}

Prospect Checkpoints::investigate(TrapFinder& finder, ir::StateView state, std::uint32_t steps) {
  if (steps == max_steps_) return finder.search(state, max_states_).prospect;
  const std::size_t budget = std::max<std::size_t>(allowance_, steps / steps_per_searched_state);
  if (steps < first_search || budget == 0) return finder.recall(state);
  const auto [prospect, states_seen] = finder.search(state, budget);
  if (prospect != Prospect::Trapped) allowance_ -= std::min(allowance_, states_seen);
  return prospect;
}

}  // namespace assay::sim
