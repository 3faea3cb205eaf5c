#include "kernel/simulation/jit/lane_frame.h"

#include <algorithm>
#include <cstdlib>

#include "kernel/support/huge_pages.h"

namespace assay::jit {

using simulation::RunVerdict;
using Word = std::uint32_t;

namespace {

void store(std::byte* vector, Storage storage, unsigned element, ir::Value value) {
  switch (storage) {
    case Storage::Short:
      reinterpret_cast<std::int16_t*>(vector)[element] = static_cast<std::int16_t>(value);
      break;
    case Storage::Word:
      reinterpret_cast<std::int32_t*>(vector)[element] = static_cast<std::int32_t>(value);
      break;
    case Storage::Real: reinterpret_cast<double*>(vector)[element] = value; break;
  }
}

}  // namespace

LaneFrame::LaneFrame(const SimulationKernel& kernel, const ir::Program& program)
    : kernel_(kernel),
      layout_(kernel.layout),
      program_(program),
      // The pages of a large block from calloc take no memory until they are written.
      memory_(std::calloc(layout_.size() + cache_line, 1), std::free),
      start_(static_cast<std::byte*>(memory_.get()) +
             -reinterpret_cast<std::uintptr_t>(memory_.get()) % cache_line),
      parameters_(program.model.variables_of(ir::Role::Parameter)),
      has_values_(program.model.fault() ||
                  std::ranges::any_of(program.monitors, [](const ir::Monitor& monitor) {
                    return monitor.value || monitor.triggered;
                  })) {
  if (!memory_) throw std::bad_alloc();
  ask_for_huge_pages(start_, layout_.size());
  for (const auto& [first, values, values_offset] : layout_.reset_regions()) {
    for (unsigned i = 0; i < values.size(); ++i)
      store(at<std::byte>(values_offset), first.storage, i, values[i]);
  }
  for (std::size_t number = 0; const auto& table : program.model.expressions.tables())
    std::ranges::copy(*table, at<double>(layout_.table(number++)));
  if (kernel.make_runtime) runtime_ = kernel.make_runtime(program, *this);
}

LaneFrame::AdvanceResult LaneFrame::advance(LaneSet running, LaneSet fresh) {
  const LaneSet started = running | fresh;
  const std::uint64_t result = kernel_.advance(at<std::byte>(0), started, fresh);
  const auto still_running = static_cast<LaneSet>(result);
  const auto needs_fallback = static_cast<LaneSet>(result >> 32U) & started;
  return {still_running, needs_fallback,
          *at<LaneSet>(layout_.pending_lanes()) & started & ~still_running & ~needs_fallback};
}

void LaneFrame::set_watched(const std::vector<bool>& watched) {
  for (std::size_t i = 0; i < watched.size(); ++i) {
    const auto verdict = static_cast<Word>(watched[i] ? RunVerdict::Pending : RunVerdict::Unwatched);
    std::fill_n(at<Word>(layout_.initial_verdict(i)), layout_.width(), verdict);
    std::fill_n(at<Word>(layout_.steps(i)), layout_.width(), 0);
  }
}

void LaneFrame::prepare(unsigned lane, const simulation::RandomStream& stream, std::uint32_t first_stop) {
  for (std::size_t i = 0; i < stream.state().size(); ++i)
    at<Word>(layout_.stream(i))[lane] = stream.state().at(i);
  next_stop(lane) = first_stop;
  prepare(1U << lane);
}

void LaneFrame::reset_runs(LaneSet lanes) {
  for (const ir::VarId id : parameters_) {
    for (LaneSet rest = lanes; rest != 0; rest &= rest - 1)
      set(id, lowest_lane(rest), program_.model[id].initial);
  }
  if (runtime_) runtime_->start_in_initial_state(lanes);
}

void LaneFrame::customize(unsigned lane, const simulation::RunStart& start) {
  const ir::StateView resume_state = start.resume_state;
  for (std::size_t i = 0; i < program_.monitors.size() && !resume_state.empty(); ++i)
    at<Word>(layout_.verdict(i))[lane] = at<Word>(layout_.initial_verdict(i))[lane];
  for (std::uint32_t i = 0; i < resume_state.size(); ++i) set(ir::VarId{i}, lane, resume_state[i]);
  for (const auto& [variable, value] : start.settings) set(variable, lane, value);
  if (!runtime_ || (resume_state.empty() && start.settings.empty())) return;
  ir::State state = resume_state.empty() ? program_.model.initial_state()
                                         : ir::State(resume_state.begin(), resume_state.end());
  for (const auto& [variable, value] : start.settings) state[index(variable)] = value;
  runtime_->start_in(lane, state);
}

ir::Value LaneFrame::get(ir::VarId id, unsigned lane) const {
  const auto [offset, storage] = layout_.slot_of(id);
  if (storage == Storage::Real) return at<double>(offset)[lane];
  const std::int32_t value =
      storage == Storage::Short ? at<std::int16_t>(offset)[lane] : at<std::int32_t>(offset)[lane];
  return program_.model[id].type == ir::Type::Bool && value != 0 ? 1 : value;
}

void LaneFrame::set(ir::VarId id, unsigned lane, ir::Value value) {
  const auto [offset, storage] = layout_.slot_of(id);
  store(at<std::byte>(offset), storage, lane, stored_value(program_.model[id], storage, value));
}

void LaneFrame::read_outcomes(LaneSet lanes, std::span<simulation::RunOutcome> outcomes) const {
  const std::size_t monitors = program_.monitors.size();
  for (std::size_t i = 0; i < monitors; ++i) {
    const Word* const verdicts = at<Word>(layout_.verdict(i));
    const Word* const steps = at<Word>(layout_.steps(i));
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
    at<Word>(layout_.verdict(i))[lane] = static_cast<Word>(outcomes[i].verdict);
    at<Word>(layout_.steps(i))[lane] = outcomes[i].steps;
  }
}

void LaneFrame::abandon(LaneSet lanes, simulation::RunFeed& feed) const {
  for (; lanes != 0; lanes &= lanes - 1)
    feed.abandon(static_cast<std::uint32_t>(get(program_.counters.steps, lowest_lane(lanes))));
}

void LaneFrame::swap_runs(unsigned lane, LaneFrame& other, unsigned other_lane) {
  const auto swap = [&]<class Element>(std::size_t offset, Element) {
    std::swap(at<Element>(offset)[lane], other.at<Element>(offset)[other_lane]);
  };
  for (const auto& [offset, storage] : layout_.run_slots()) {
    switch (storage) {
      case Storage::Short: swap(offset, std::int16_t{}); break;
      case Storage::Word: swap(offset, Word{}); break;
      case Storage::Real: swap(offset, double{}); break;
    }
  }
}

}  // namespace assay::jit
