#include "kernel/jit/lane_engine.h"

#include <algorithm>
#include <bit>

#include <utility>

#include "kernel/base/errors.h"
#include "kernel/sim/sparse_engine.h"

namespace assay::jit {
namespace {

using sim::Verdict;

/// Skipping the early BSCC checks is faster unless more than 1 run in this many must be repeated.
constexpr int cost_of_a_restart = 128;
constexpr int most_credit = 4 * cost_of_a_restart;
constexpr std::size_t runs_per_delivery = 256;

/// A feed that offers a single run of another feed.
struct SingleFeed final : sim::RunFeed {
  SingleFeed(sim::RunFeed& whole, std::uint64_t only) : feed(whole), left(only) {}

  std::optional<std::uint64_t> next() override { return std::exchange(left, std::nullopt); }
  sim::Start start_of(std::uint64_t run) override { return feed.start_of(run); }
  void record(std::uint64_t run, std::span<const sim::Outcome> outcomes) override {
    feed.record(run, outcomes);
  }
  bool is_cancelled() const override { return feed.is_cancelled(); }

  sim::RunFeed& feed;
  std::optional<std::uint64_t> left;
};

}  // namespace

LaneEngine::LaneEngine(Kernel kernel, const ir::Program& program, const sim::RunRules& rules)
    : kernel_(std::move(kernel)),
      program_(program),
      rules_(rules),
      frame_(kernel_, program),
      checkpoints_(program, rules.max_steps),
      seeder_(rules.seed),
      first_stop_(checkpoints_.next_stop(0)),
      hasty_stop_(checkpoints_.first_search()),
      trails_(kernel_.layout.width()),
      snapshot_(checkpoints_.observed().size()) {}

void LaneEngine::simulate(sim::RunFeed& feed, const std::vector<bool>& watched) {
  frame_.set_watched(watched);
  outcomes_.assign(watched.size(), {});
  if (auto* bulk = dynamic_cast<sim::BulkFeed*>(&feed); bulk != nullptr && bulk->is_plain()) {
    simulate_in_bulk(*bulk, watched);
    return;
  }
  Occupancy lanes;
  bool has_more = true;
  for (LaneSet idle = kernel_.layout.all_lanes(); !feed.is_cancelled();) {
    const bool is_hasty = may_hasten();
    for (; idle != 0 && has_more; idle &= idle - 1) {
      const std::optional<std::uint64_t> run = feed.next();
      has_more = run.has_value();
      if (!has_more) break;
      const sim::Start start = feed.start_of(*run);
      runs_.at(lowest(idle)) = *run;
      begin_run(lowest(idle), start, is_hasty && start.origin.empty());
      (start.origin.empty() ? lanes.fresh : lanes.running) |= 1U << lowest(idle);
    }
    if ((lanes.running | lanes.fresh) == 0) return;
    LaneSet decided = 0;
    idle = advance(lanes, feed, watched, decided);
    for (; decided != 0; decided &= decided - 1) {
      recorded_lane_ = lowest(decided);
      frame_.read_outcomes(1U << *recorded_lane_, outcomes_);
      feed.record(runs_.at(*recorded_lane_), outcomes_);
    }
  }
}

void LaneEngine::simulate_in_bulk(sim::BulkFeed& feed, const std::vector<bool>& watched) {
  const std::size_t monitors = outcomes_.size();
  std::vector<std::uint64_t> runs(runs_per_delivery + max_width);
  std::vector<sim::Outcome> outcomes(runs.size() * monitors);
  std::size_t count = 0;
  const auto deliver = [&] {
    feed.record_all(std::span(runs).first(count), std::span(outcomes).first(count * monitors));
    count = 0;
  };
  sim::BulkFeed::Runs claimed = feed.claim();
  Occupancy lanes;
  for (LaneSet idle = kernel_.layout.all_lanes(); !feed.is_cancelled();) {
    const bool is_hasty = may_hasten();
    while (idle != 0 && claimed.first < claimed.end) {
      LaneSet begun = prepare(idle, seeder_.first_states(claimed.first, claimed.end), is_hasty);
      lanes.fresh |= begun;
      idle ^= begun;
      std::uint64_t run = claimed.first;
      for (; begun != 0; begun &= begun - 1) runs_[lowest(begun)] = run++;
      claimed = run < claimed.end ? sim::BulkFeed::Runs{run, claimed.end} : feed.claim();
    }
    if ((lanes.running | lanes.fresh) == 0) break;
    LaneSet decided = 0;
    idle = advance(lanes, feed, watched, decided);
    frame_.read_outcomes(decided, std::span(outcomes).subspan(count * monitors));
    for (; decided != 0; decided &= decided - 1) runs[count++] = runs_[lowest(decided)];
    if (count >= runs_per_delivery) deliver();
  }
  deliver();
}

LaneSet LaneEngine::advance(Occupancy& lanes, sim::RunFeed& feed, const std::vector<bool>& watched,
                            LaneSet& decided) {
  ensure(!kernel_.is_in_lockstep || lanes.running == 0 || lanes.fresh == 0, "lanes are out of lockstep");
  const LaneSet started = lanes.running | lanes.fresh;
  const auto [running, in_doubt, at_stop] = frame_.advance(lanes.running, lanes.fresh);
  lanes = {running};
  for (LaneSet rest = in_doubt; rest != 0; rest &= rest - 1) redo(runs_.at(lowest(rest)), feed, watched);
  for (LaneSet rest = at_stop; rest != 0; rest &= rest - 1) {
    const unsigned lane = lowest(rest);
    if (((hasty_ >> lane) & 1U) != 0) {
      credit_for_haste_ -= cost_of_a_restart;
      begin_run(lane, feed.start_of(runs_.at(lane)), false);
      lanes.fresh |= 1U << lane;
    } else if (!pass_checkpoint(lane)) {
      lanes.running |= 1U << lane;
    }
  }
  const LaneSet busy = lanes.running | lanes.fresh;
  decided = started & ~busy & ~in_doubt;
  return kernel_.is_in_lockstep && busy != 0 ? 0 : kernel_.layout.all_lanes() & ~busy;
}

void LaneEngine::redo(std::uint64_t run, sim::RunFeed& feed, const std::vector<bool>& watched) {
  if (!redoer_) redoer_ = make_scalar_engine(program_, rules_);
  recorded_lane_.reset();
  SingleFeed single(feed, run);
  redoer_->simulate(single, watched);
}

ir::State LaneEngine::last_state() const {
  ensure(!kernel_.is_for_plain_runs, "the kernel does not keep the last states of runs");
  if (!recorded_lane_) return redoer_->last_state();
  ir::State state(program_.model.variables.size());
  for (std::uint32_t i = 0; i < state.size(); ++i) state[i] = frame_.get(ir::VarId{i}, *recorded_lane_);
  return state;
}

LaneSet LaneEngine::prepare(LaneSet idle, std::span<const sim::Stream::Words> streams, bool is_hasty) {
  const LaneSet begun = frame_.prepare(idle, streams, is_hasty ? hasty_stop_ : first_stop_);
  credit_for_haste_ = std::min(credit_for_haste_ + std::popcount(begun), most_credit);
  hasty_ = is_hasty ? hasty_ | begun : hasty_ & ~begun;
  has_trail_ &= ~begun;
  return begun;
}

void LaneEngine::begin_run(unsigned lane, const sim::Start& start, bool is_hasty) {
  const sim::Stream::Words stream = seeder_.first_state(start.stream, start.phase);
  prepare(1U << lane, {&stream, 1}, is_hasty);
  if (!start.origin.empty()) {
    ensure(!kernel_.is_for_plain_runs, "the kernel is only for runs that begin in the initial state");
    const auto steps = static_cast<std::uint32_t>(start.origin[index(program_.clock.steps)]);
    frame_.next_stop(lane) = checkpoints_.next_stop(steps);
    frame_.set_origin(lane, start.origin);
  }
  for (const auto& [variable, value] : start.settings) frame_.set(variable, lane, value);
}

bool LaneEngine::pass_checkpoint(unsigned lane) {
  const LaneSet alone = 1U << lane;
  if ((std::exchange(has_trail_, has_trail_ | alone) & alone) == 0) trails_[lane].clear();
  frame_.read_outcomes(alone, outcomes_);
  for (std::size_t i = 0; i < snapshot_.size(); ++i)
    snapshot_[i] = frame_.get(checkpoints_.observed()[i], lane);
  const std::uint32_t steps = frame_.next_stop(lane);
  for (const auto& [variable, value] : checkpoints_.inspect(snapshot_, steps, trails_[lane], outcomes_))
    frame_.set(variable, lane, value);
  frame_.write_verdicts(lane, outcomes_);
  frame_.next_stop(lane) = checkpoints_.next_stop(steps);
  return std::ranges::count(outcomes_, Verdict::Open, &sim::Outcome::verdict) == 0;
}

}  // namespace assay::jit
