#include "kernel/simulation/jit/lane_frame.h"

#include <algorithm>

namespace assay::jit {

using simulation::RunVerdict;
using Word = std::uint32_t;

LaneFrame::LaneFrame(const SimulationKernel& kernel, const ir::Program& program)
    : kernel_(kernel),
      layout_(kernel.layout),
      program_(program),
      memory_(layout_.size() / sizeof(CacheLine) + 1),
      has_values_(program.model.fault() ||
                  std::ranges::any_of(program.monitors, [](const ir::Monitor& monitor) {
                    return monitor.value || monitor.triggered;
                  })) {
  for (std::uint32_t i = 0; i < program.model.variables.size(); ++i) {
    const ir::Role role = program.model.variables[i].role;
    if ((layout_.is_resident(ir::VarId{i}) && role != ir::Role::Scratch) || role == ir::Role::Parameter)
      variables_to_reset_.push_back(ir::VarId{i});
  }
  for (std::size_t number = 0; const auto& table : program.model.expressions.tables())
    std::ranges::copy(*table, slot<double>(layout_.table(number++)));
}

LaneFrame::AdvanceResult LaneFrame::advance(LaneSet running, LaneSet fresh) {
  const LaneSet started = running | fresh;
  const std::uint64_t result = kernel_.advance(slot<std::byte>(0), started, fresh);
  const auto still_running = static_cast<LaneSet>(result);
  const auto needs_fallback = static_cast<LaneSet>(result >> 32U) & started;
  return {still_running, needs_fallback,
          *slot<LaneSet>(layout_.pending_lanes()) & started & ~still_running & ~needs_fallback};
}

void LaneFrame::set_watched(const std::vector<bool>& watched) {
  for (std::size_t i = 0; i < watched.size(); ++i) {
    const auto verdict = static_cast<Word>(watched[i] ? RunVerdict::Pending : RunVerdict::Unwatched);
    std::fill_n(slot<Word>(layout_.initial_verdict(i)), layout_.width(), verdict);
    std::fill_n(slot<Word>(layout_.steps(i)), layout_.width(), 0);
  }
}

LaneSet LaneFrame::prepare(LaneSet idle, std::span<const simulation::RandomStream::Words> streams,
                           std::uint32_t first_stop) {
  const std::array words{slot<Word>(layout_.stream(0)), slot<Word>(layout_.stream(1)),
                         slot<Word>(layout_.stream(2)), slot<Word>(layout_.stream(3))};
  Word* const stops = slot<Word>(layout_.next_stop());
  LaneSet left = idle;
  for (const auto& [a, b, c, d] : streams) {
    if (left == 0) break;
    const unsigned lane = lowest_lane(left);
    left &= left - 1;
    words[0][lane] = a;
    words[1][lane] = b;
    words[2][lane] = c;
    words[3][lane] = d;
    stops[lane] = first_stop;
  }
  for (const ir::VarId id : variables_to_reset_) {
    for (LaneSet rest = idle ^ left; rest != 0; rest &= rest - 1)
      set(id, lowest_lane(rest), program_.model[id].initial);
  }
  return idle ^ left;
}

void LaneFrame::set_resume_state(unsigned lane, ir::StateView resume_state) {
  for (std::size_t i = 0; i < program_.monitors.size(); ++i)
    slot<Word>(layout_.verdict(i))[lane] = slot<Word>(layout_.initial_verdict(i))[lane];
  for (std::uint32_t i = 0; i < resume_state.size(); ++i) set(ir::VarId{i}, lane, resume_state[i]);
}

ir::Value LaneFrame::get(ir::VarId id, unsigned lane) const {
  const std::size_t offset = layout_.variable(id);
  return program_.model[id].type == ir::Type::Real ? slot<double>(offset)[lane]
                                                   : slot<std::int32_t>(offset)[lane];
}

void LaneFrame::set(ir::VarId id, unsigned lane, ir::Value value) {
  if (program_.model[id].type == ir::Type::Real) {
    slot<double>(layout_.variable(id))[lane] = value;
  } else {
    slot<std::int32_t>(layout_.variable(id))[lane] = static_cast<std::int32_t>(value);
  }
}

void LaneFrame::read_outcomes(LaneSet lanes, std::span<simulation::RunOutcome> outcomes) const {
  const std::size_t monitors = program_.monitors.size();
  for (std::size_t i = 0; i < monitors; ++i) {
    const Word* const verdicts = slot<Word>(layout_.verdict(i));
    const Word* const steps = slot<Word>(layout_.steps(i));
    std::size_t place = i;
    for (LaneSet rest = lanes; rest != 0; rest &= rest - 1, place += monitors) {
      outcomes[place].verdict = static_cast<RunVerdict>(verdicts[lowest_lane(rest)]);
      outcomes[place].steps = steps[lowest_lane(rest)];
    }
  }
  for (; has_values_ && lanes != 0; lanes &= lanes - 1, outcomes = outcomes.subspan(monitors))
    read_values(lowest_lane(lanes), outcomes.first(monitors));
}

inline void LaneFrame::read_values(unsigned lane, std::span<simulation::RunOutcome> outcomes) const {
  const auto* script = std::get_if<ir::Script>(&program_.model.behaviour);
  const bool faulted = script != nullptr && get(script->fault, lane) != 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const ir::Monitor& monitor = program_.monitors[i];
    simulation::RunOutcome& outcome = outcomes[i];
    if (outcome.verdict == RunVerdict::Unwatched) continue;
    if (monitor.value) outcome.value = get(*monitor.value, lane);
    outcome.triggered = monitor.triggered && get(*monitor.triggered, lane) != 0;
    outcome.faulted = faulted && outcome.steps == get(program_.counters.steps, lane);
  }
}

void LaneFrame::write_verdicts(unsigned lane, std::span<const simulation::RunOutcome> outcomes) {
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    slot<Word>(layout_.verdict(i))[lane] = static_cast<Word>(outcomes[i].verdict);
    slot<Word>(layout_.steps(i))[lane] = outcomes[i].steps;
  }
}

void LaneFrame::swap_runs(unsigned lane, LaneFrame& other, unsigned other_lane) {
  for (const std::size_t offset : layout_.run_word_slots())
    std::swap(slot<Word>(offset)[lane], other.slot<Word>(offset)[other_lane]);
  for (const std::size_t offset : layout_.run_real_slots())
    std::swap(slot<double>(offset)[lane], other.slot<double>(offset)[other_lane]);
}

}  // namespace assay::jit
