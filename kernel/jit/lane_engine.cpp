#include "kernel/jit/lane_engine.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace assay::jit {
namespace {

using sim::Verdict;

unsigned lowest(LaneSet lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

}  // namespace

LaneEngine::LaneEngine(Kernel kernel, const ir::Program& program, const sim::RunRules& rules)
    : kernel_(std::move(kernel)),
      layout_(kernel_.layout),
      program_(program),
      rules_(rules),
      checkpoints_(program, rules.max_steps),
      interpreter_(program, rules),
      first_stop_(checkpoints_.next_stop(0)),
      frame_(layout_.size() / sizeof(CacheLine) + 1),
      lanes_(layout_.width()),
      outcomes_(program.monitors.size()),
      snapshot_(checkpoints_.observed().size()) {
  for (std::uint32_t i = 0; i < program.model.variables.size(); ++i) {
    const bool may_be_stale = i >= program.state_size && program.model.variables[i].role == ir::Role::Scratch;
    if ((layout_.is_resident(ir::VarId{i}) && !may_be_stale) ||
        program.model.variables[i].role == ir::Role::Parameter)
      residents_.push_back(ir::VarId{i});
  }
  for (std::size_t number = 0; const auto& table : program.model.expressions.tables())
    std::ranges::copy(std::as_bytes(std::span(*table)),
                      reinterpret_cast<std::byte*>(frame_.data()) + layout_.table(number++));
}

void LaneEngine::simulate(sim::RunFeed& feed, const std::vector<bool>& watched) {
  const auto all = static_cast<LaneSet>((std::uint64_t{1} << layout_.width()) - 1);
  LaneSet running = 0;
  bool has_more = true;
  while (!feed.is_cancelled()) {
    LaneSet fresh = 0;
    for (LaneSet idle = all & ~running; idle != 0 && has_more; idle &= idle - 1) {
      const std::optional<std::uint64_t> run = feed.next();
      has_more = run.has_value();
      if (!has_more) break;
      const sim::Start start = feed.start_of(*run);
      lanes_[lowest(idle)].run = *run;
      begin_run(lowest(idle), start, watched);
      (start.origin.empty() ? fresh : running) |= 1U << lowest(idle);
    }
    const LaneSet started = running | fresh;
    if (started == 0) return;

    const std::uint64_t result = kernel_.advance(reinterpret_cast<std::byte*>(frame_.data()), started, fresh);
    running = static_cast<LaneSet>(result);
    const auto in_doubt = static_cast<LaneSet>(result >> 32U);
    for (LaneSet stopped = started & ~running; stopped != 0; stopped &= stopped - 1) {
      const unsigned lane = lowest(stopped);
      const std::uint64_t run = lanes_[lane].run;
      if (((in_doubt >> lane) & 1U) != 0) {
        redone_ = interpreter_.run(feed.start_of(run), watched);
        recorded_lane_.reset();
        feed.record(run, redone_.outcomes);
      } else if (conclude(lane)) {
        recorded_lane_ = lane;
        feed.record(run, outcomes_);
      } else {
        running |= 1U << lane;
      }
    }
  }
}

ir::State LaneEngine::last_state() const {
  if (!recorded_lane_) return redone_.last_state;
  ir::State state(program_.model.variables.size());
  for (std::uint32_t i = 0; i < state.size(); ++i) state[i] = read_variable(ir::VarId{i}, *recorded_lane_);
  return state;
}

void LaneEngine::begin_run(unsigned lane, const sim::Start& start, const std::vector<bool>& watched) {
  lanes_[lane].trail.stops.clear();
  lanes_[lane].trail.snapshots.clear();
  const sim::Stream::Words words = sim::Stream(rules_.seed, start.stream, start.phase).state();
  for (std::size_t i = 0; i < words.size(); ++i) write(layout_.stream(i), lane, words[i]);
  for (std::size_t i = 0; i < outcomes_.size(); ++i) {
    write(layout_.verdict(i), lane,
          static_cast<std::uint32_t>(watched[i] ? Verdict::Open : Verdict::Unwatched));
  }
  if (start.origin.empty()) {
    write(layout_.next_stop(), lane, first_stop_);
    for (const ir::VarId id : residents_) write_variable(id, lane, program_.model[id].initial);
  } else {
    const auto steps = static_cast<std::uint32_t>(start.origin[index(program_.clock.steps)]);
    write(layout_.next_stop(), lane, checkpoints_.next_stop(steps));
    for (std::size_t i = 0; i < outcomes_.size(); ++i) write(layout_.steps(i), lane, watched[i] ? steps : 0);
    for (std::uint32_t i = 0; i < start.origin.size(); ++i)
      write_variable(ir::VarId{i}, lane, start.origin[i]);
  }
  for (const auto& [variable, value] : start.settings) write_variable(variable, lane, value);
}

bool LaneEngine::conclude(unsigned lane) {
  bool is_open = false;
  for (std::size_t i = 0; i < outcomes_.size(); ++i) {
    outcomes_[i] = {static_cast<Verdict>(read<std::uint32_t>(layout_.verdict(i), lane)),
                    read<std::uint32_t>(layout_.steps(i), lane)};
    is_open = is_open || outcomes_[i].verdict == Verdict::Open;
  }
  if (is_open && !pass_checkpoint(lane)) return false;
  const std::optional<ir::Script>& script = program_.model.script;
  const bool faulted = script && read_variable(script->fault, lane) != 0;
  for (std::size_t i = 0; i < outcomes_.size(); ++i) {
    const ir::Monitor& monitor = program_.monitors[i];
    sim::Outcome& outcome = outcomes_[i];
    if (outcome.verdict == Verdict::Unwatched) continue;
    if (monitor.value) outcome.value = read_variable(*monitor.value, lane);
    outcome.triggered = monitor.triggered && read_variable(*monitor.triggered, lane) != 0;
    outcome.faulted = faulted && outcome.steps == read_variable(program_.clock.steps, lane);
  }
  return true;
}

/// Returns whether that ended the run.
bool LaneEngine::pass_checkpoint(unsigned lane) {
  for (std::size_t i = 0; i < snapshot_.size(); ++i)
    snapshot_[i] = read_variable(checkpoints_.observed()[i], lane);
  const auto steps = read<std::uint32_t>(layout_.next_stop(), lane);
  for (const auto& [variable, value] : checkpoints_.inspect(snapshot_, steps, lanes_[lane].trail, outcomes_))
    write_variable(variable, lane, value);
  for (std::size_t i = 0; i < outcomes_.size(); ++i) {
    write(layout_.verdict(i), lane, static_cast<std::uint32_t>(outcomes_[i].verdict));
    write(layout_.steps(i), lane, outcomes_[i].steps);
  }
  write(layout_.next_stop(), lane, checkpoints_.next_stop(steps));
  return std::ranges::count(outcomes_, Verdict::Open, &sim::Outcome::verdict) == 0;
}

template <class T>
T LaneEngine::read(std::size_t offset, unsigned lane) const {
  T value;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(frame_.data()) + offset + lane * sizeof(T),
              sizeof(T));
  return value;
}

template <class T>
void LaneEngine::write(std::size_t offset, unsigned lane, T value) {
  std::memcpy(reinterpret_cast<std::byte*>(frame_.data()) + offset + lane * sizeof(value), &value,
              sizeof(value));
}

void LaneEngine::write_variable(ir::VarId id, unsigned lane, ir::Value value) {
  if (program_.model[id].type == ir::Type::Real) {
    write(layout_.variable(id), lane, value);
  } else {
    write(layout_.variable(id), lane, static_cast<std::int32_t>(value));
  }
}

ir::Value LaneEngine::read_variable(ir::VarId id, unsigned lane) const {
  const std::size_t offset = layout_.variable(id);
  return program_.model[id].type == ir::Type::Real ? read<double>(offset, lane)
                                                   : read<std::int32_t>(offset, lane);
}

}  // namespace assay::jit
