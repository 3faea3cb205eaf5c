#include "kernel/simulation/jit/mode_sorting_simulator.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/hyperperiod.h"
#include "kernel/simulation/jit/lane_frame.h"
#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_frames = 16, max_total_frame_bytes = 16U << 20U;
constexpr std::uint32_t min_sort_interval = 8, max_sort_interval = 256;  // Steps between two sorts.

class ModeSortingSimulator final : public simulation::Simulator {
 public:
  ModeSortingSimulator(SimulationKernel kernel, const ir::Program& program, const simulation::RunRules& rules)
      : kernel_(std::move(kernel)),
        mode_(kernel_.mode_variable.value()),
        width_(kernel_.layout.width()),
        hyperperiod_(hyperperiod_of(program.model.script())),
        program_(program),
        rules_(rules) {
    while (frames_.size() <
           std::clamp<std::size_t>(max_total_frame_bytes / kernel_.layout.size(), 1, max_frames))
      frames_.emplace_back(kernel_, program);
  }
  ModeSortingSimulator(const ModeSortingSimulator&) = delete;
  ModeSortingSimulator& operator=(const ModeSortingSimulator&) = delete;

  void simulate(simulation::RunFeed& feed, const std::vector<bool>& watched) override {
    for (LaneFrame& frame : frames_) frame.set_watched(watched);
    outcomes_.assign(watched.size(), {});
    slots_.assign(frames_.size() * width_, {});
    has_more_ = true;
    do {
      for (std::size_t frame = 0; frame < frames_.size(); ++frame) {
        if (feed.is_cancelled()) {
          abandon_runs(feed);
          return;
        }
        advance_frame(frame, feed, watched);
      }
      sort();
    } while (has_more_ || slots_.front().is_occupied());
  }

  ir::State last_state() const override { unreachable(); }

 private:
  /// One lane of one frame.
  struct LaneSlot {
    bool is_occupied() const { return mode != ir::infinity; }

    std::uint64_t run = 0;
    ir::Value mode = ir::infinity;
  };

  std::uint32_t stop_after(std::uint32_t steps) const {
    const std::uint32_t interval = (sort_interval_ + hyperperiod_ - 1) / hyperperiod_ * hyperperiod_;
    return steps + std::min(interval, rules_.max_steps - steps);
  }

  void abandon_runs(simulation::RunFeed& feed) const {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      if (slots_[i].is_occupied()) frames_[i / width_].abandon(1U << (i % width_), feed);
    }
  }

  /// Starts the next run in the lane. Returns false if no run is left.
  bool fill(LaneFrame& frame, unsigned lane, LaneSlot& slot, simulation::RunFeed& feed) {
    const std::optional<std::uint64_t> run = has_more_ ? feed.next() : std::nullopt;
    has_more_ = run.has_value();
    if (!run) return false;
    const simulation::RunStart start = feed.start_of(*run);
    ensure(start.resume_state.empty(), "the kernel is only for runs that begin in the initial state");
    frame.prepare(lane, {rules_.seed, start.stream, start.phase}, stop_after(0));
    frame.customize(lane, start);
    slot = {*run, program_.model[mode_].initial};
    return true;
  }

  void advance_frame(std::size_t number, simulation::RunFeed& feed, const std::vector<bool>& watched) {
    LaneFrame& frame = frames_[number];
    const std::span<LaneSlot> slots = std::span(slots_).subspan(number * width_, width_);
    LaneSet running = 0;
    LaneSet fresh = 0;
    for (unsigned lane = 0; lane < width_; ++lane) {
      if (slots[lane].is_occupied()) {
        frame.next_stop(lane) = stop_after(frame.next_stop(lane));
        running |= 1U << lane;
      } else if (fill(frame, lane, slots[lane], feed)) {
        fresh |= 1U << lane;
      }
    }
    while ((running | fresh) != 0) {
      const LaneFrame::AdvanceResult stopped = frame.advance(running, fresh);
      for (LaneSet rest = (running | fresh) & ~stopped.running; rest != 0; rest &= rest - 1) {
        const unsigned lane = lowest_lane(rest);
        LaneSlot& slot = slots[lane];
        if (((stopped.at_stop >> lane) & 1U) != 0 && frame.next_stop(lane) < rules_.max_steps) {
          const ir::Value mode = frame.get(mode_, lane);
          switches_ += std::exchange(slot.mode, mode) != mode ? 1 : 0;
          continue;
        }
        if (((stopped.needs_fallback >> lane) & 1U) != 0) {
          outcomes_ =
              simulation::Interpreter(program_, rules_).run(feed.start_of(slot.run), watched).outcomes;
        } else {
          finish_run(frame, lane);
        }
        feed.record(std::exchange(slot, {}).run, outcomes_);
      }
      running = stopped.running;
      fresh = 0;
    }
  }

  void finish_run(LaneFrame& frame, unsigned lane) {
    frame.read_outcomes(1U << lane, outcomes_);
    for (simulation::RunOutcome& outcome : outcomes_) {
      if (outcome.verdict != simulation::RunVerdict::Pending) continue;
      outcome.verdict = simulation::RunVerdict::Undecided;
      outcome.steps = rules_.max_steps;
    }
  }

  /// Sorts the runs by mode, with the empty slots last. A run that is already in its mode's range does not
  /// move.
  void sort() {
    std::vector<ir::Value> wanted(slots_.size());
    std::ranges::transform(slots_, wanted.begin(), &LaneSlot::mode);
    std::ranges::sort(wanted);
    for (std::size_t here = 0; here < slots_.size(); ++here) {
      if (slots_[here].mode == wanted[here]) continue;
      std::size_t there = slots_.size() - 1;
      while (slots_[there].mode != wanted[here] || slots_[there].mode == wanted[there]) --there;
      std::swap(slots_[here], slots_[there]);
      frames_[here / width_].swap_runs(here % width_, frames_[there / width_], there % width_);
    }
    // Moving a run costs as much as several of its steps. So if runs switch modes often, sort less often.
    const auto taken = static_cast<std::size_t>(std::ranges::count_if(slots_, &LaneSlot::is_occupied));
    if (4 * switches_ > taken) sort_interval_ = std::min(2 * sort_interval_, max_sort_interval);
    if (8 * switches_ < taken) sort_interval_ = std::max(sort_interval_ / 2, min_sort_interval);
    switches_ = 0;
  }

  SimulationKernel kernel_;
  ir::VarId mode_;
  unsigned width_;
  unsigned hyperperiod_;
  const ir::Program& program_;
  simulation::RunRules rules_;
  std::deque<LaneFrame> frames_;
  std::vector<LaneSlot> slots_;
  std::vector<simulation::RunOutcome> outcomes_;
  std::uint32_t sort_interval_ = min_sort_interval;
  std::size_t switches_ = 0;  // The number of mode switches since the last sort.
  bool has_more_ = false;
};

}  // namespace

std::unique_ptr<simulation::Simulator> make_mode_sorting_simulator(SimulationKernel kernel,
                                                                   const ir::Program& program,
                                                                   const simulation::RunRules& rules) {
  return std::make_unique<ModeSortingSimulator>(std::move(kernel), program, rules);
}

}  // namespace assay::jit
