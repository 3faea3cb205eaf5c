#include "kernel/simulation/jit/simd_simulator.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernel/simulation/bytecode_simulator.h"
#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

using simulation::RunVerdict;

/// Skipping the early BSCC checks is faster unless more than 1 run in this many must be repeated.
constexpr int cost_of_a_restart = 128;
constexpr int max_skip_credit = 4 * cost_of_a_restart;

/// A RunFeed with just one run, which forwards everything else to another RunFeed. It serves for fallback.
struct SingleRunFeed final : simulation::RunFeed {
  SingleRunFeed(simulation::RunFeed& parent, std::uint64_t run_number)
      : feed(parent), remaining_run(run_number) {}

  std::optional<std::uint64_t> next() override { return std::exchange(remaining_run, std::nullopt); }
  simulation::RunStart start_of(std::uint64_t run) override { return feed.start_of(run); }
  void record(std::uint64_t run, std::span<const simulation::RunOutcome> outcomes) override {
    feed.record(run, outcomes);
  }
  bool is_cancelled() const override { return feed.is_cancelled(); }
  void abandon(std::uint32_t steps) override { feed.abandon(steps); }

  simulation::RunFeed& feed;
  std::optional<std::uint64_t> remaining_run;
};

}  // namespace

SimdSimulator::SimdSimulator(SimulationKernel kernel, const ir::Program& program,
                             const simulation::RunRules& rules)
    : kernel_(std::move(kernel)),
      program_(program),
      rules_(rules),
      frame_(kernel_, program),
      bscc_checks_(program, rules.max_steps),
      first_stop_(bscc_checks_.next_stop(0)),
      first_stop_if_skipping_(bscc_checks_.first_search_step()),
      check_histories_(kernel_.layout.width()),
      snapshot_(bscc_checks_.snapshot_variables().size()) {}

void SimdSimulator::simulate(simulation::RunFeed& feed, const std::vector<bool>& watched) {
  frame_.set_watched(watched);
  outcomes_.assign(watched.size(), {});
  if (auto* bulk = dynamic_cast<simulation::BulkRunFeed*>(&feed);
      kernel_.is_for_plain_runs && bulk != nullptr && bulk->is_plain()) {
    simulate_in_bulk(*bulk, watched);
    return;
  }
  Occupancy lanes;
  bool has_more = true;
  for (LaneSet idle = kernel_.layout.all_lanes(); !feed.is_cancelled();) {
    const bool skip_early_bscc_checks = may_skip_early_bscc_checks();
    for (; idle != 0 && has_more; idle &= idle - 1) {
      const std::optional<std::uint64_t> run = feed.next();
      has_more = run.has_value();
      if (!has_more) break;
      const simulation::RunStart start = feed.start_of(*run);
      runs_.at(lowest_lane(idle)) = *run;
      begin_run(lowest_lane(idle), start, skip_early_bscc_checks && start.resume_state.empty());
      (start.resume_state.empty() ? lanes.fresh : lanes.running) |= 1U << lowest_lane(idle);
    }
    if ((lanes.running | lanes.fresh) == 0) return;
    LaneSet decided = 0;
    idle = advance(lanes, feed, watched, decided);
    for (; decided != 0; decided &= decided - 1) {
      recorded_lane_ = lowest_lane(decided);
      frame_.read_outcomes(1U << *recorded_lane_, outcomes_);
      feed.record(runs_.at(*recorded_lane_), outcomes_);
    }
  }
  frame_.abandon(lanes.running, feed);
}

void SimdSimulator::simulate_in_bulk(simulation::BulkRunFeed& feed, const std::vector<bool>& watched) {
  RunBuffer& buffer = buffer_.emplace(feed, frame_, rules_.seed, outcomes_.size());
  Occupancy lanes;
  for (LaneSet idle = kernel_.layout.all_lanes(); !feed.is_cancelled();) {
    const bool skip_early_bscc_checks = may_skip_early_bscc_checks();
    const LaneSet begun = buffer.fill(idle, first_stop(skip_early_bscc_checks));
    reset_bscc_checks(begun, skip_early_bscc_checks);
    lanes.fresh |= begun;
    if ((lanes.running | lanes.fresh) == 0) break;
    LaneSet decided = 0;
    idle = advance(lanes, feed, watched, decided);
    buffer.collect(decided);
  }
  buffer.flush();
  buffer_.reset();
  frame_.abandon(lanes.running, feed);
}

LaneSet SimdSimulator::advance(Occupancy& lanes, simulation::RunFeed& feed, const std::vector<bool>& watched,
                               LaneSet& decided) {
  ensure(!kernel_.is_in_lockstep || lanes.running == 0 || lanes.fresh == 0, "lanes are out of lockstep");
  const LaneSet started = lanes.running | lanes.fresh;
  const auto [running, needs_fallback, at_stop] = frame_.advance(lanes.running, lanes.fresh);
  lanes = {running};
  for (LaneSet rest = needs_fallback; rest != 0; rest &= rest - 1)
    run_fallback(run_in(lowest_lane(rest)), feed, watched);
  for (LaneSet rest = at_stop; rest != 0; rest &= rest - 1) {
    const unsigned lane = lowest_lane(rest);
    if (((skipping_lanes_ >> lane) & 1U) != 0) {
      skip_credit_ -= cost_of_a_restart;
      begin_run(lane, feed.start_of(run_in(lane)), false);
      lanes.fresh |= 1U << lane;
    } else if (!check_for_bscc(lane)) {
      lanes.running |= 1U << lane;
    }
  }
  const LaneSet busy = lanes.running | lanes.fresh;
  decided = started & ~busy & ~needs_fallback;
  return kernel_.is_in_lockstep && busy != 0 ? 0 : kernel_.layout.all_lanes() & ~busy;
}

void SimdSimulator::run_fallback(std::uint64_t run, simulation::RunFeed& feed,
                                 const std::vector<bool>& watched) {
  if (!fallback_simulator_) fallback_simulator_ = make_scalar_simulator(program_, rules_);
  recorded_lane_.reset();
  SingleRunFeed single(feed, run);
  fallback_simulator_->simulate(single, watched);
}

ir::State SimdSimulator::last_state() const {
  ensure(!kernel_.is_for_plain_runs, "the kernel does not keep the last states of runs");
  if (!recorded_lane_) return fallback_simulator_->last_state();
  frame_.store_state(*recorded_lane_);
  ir::State state(program_.model.variables.size());
  for (std::uint32_t i = 0; i < state.size(); ++i) state[i] = frame_.get(ir::VarId{i}, *recorded_lane_);
  return state;
}

void SimdSimulator::reset_bscc_checks(LaneSet lanes, bool skip_early_bscc_checks) {
  skip_credit_ = std::min(skip_credit_ + std::popcount(lanes), max_skip_credit);
  skipping_lanes_ = skip_early_bscc_checks ? skipping_lanes_ | lanes : skipping_lanes_ & ~lanes;
  has_check_history_ &= ~lanes;
}

void SimdSimulator::begin_run(unsigned lane, const simulation::RunStart& start, bool skip_early_bscc_checks) {
  frame_.prepare(lane, {rules_.seed, start.stream, start.phase}, first_stop(skip_early_bscc_checks));
  reset_bscc_checks(1U << lane, skip_early_bscc_checks);
  if (!start.resume_state.empty()) {
    ensure(!kernel_.is_for_plain_runs, "the kernel is only for runs that begin in the initial state");
    const auto steps = static_cast<std::uint32_t>(start.resume_state[index(program_.counters.steps)]);
    frame_.next_stop(lane) = bscc_checks_.next_stop(steps);
  }
  frame_.customize(lane, start);
}

bool SimdSimulator::check_for_bscc(unsigned lane) {
  const LaneSet lane_bit = 1U << lane;
  if ((std::exchange(has_check_history_, has_check_history_ | lane_bit) & lane_bit) == 0)
    check_histories_[lane].clear();
  frame_.read_outcomes(lane_bit, outcomes_);
  frame_.store_state(lane);
  for (std::size_t i = 0; i < snapshot_.size(); ++i)
    snapshot_[i] = frame_.get(bscc_checks_.snapshot_variables()[i], lane);
  const std::uint32_t steps = frame_.next_stop(lane);
  for (const auto& [variable, value] :
       bscc_checks_.check(snapshot_, steps, check_histories_[lane], outcomes_))
    frame_.set(variable, lane, value);
  frame_.write_verdicts(lane, outcomes_);
  frame_.next_stop(lane) = bscc_checks_.next_stop(steps);
  return std::ranges::count(outcomes_, RunVerdict::Pending, &simulation::RunOutcome::verdict) == 0;
}

}  // namespace assay::jit
