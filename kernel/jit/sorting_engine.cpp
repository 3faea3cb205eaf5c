#include "kernel/jit/sorting_engine.h"

#include <algorithm>
#include <utility>

#include "kernel/base/errors.h"
#include "kernel/jit/lane_frame.h"
#include "kernel/sim/interpreter.h"

namespace assay::jit {
namespace {

constexpr std::size_t most_frames = 16, most_bytes_of_frames = 16U << 20U;
constexpr std::uint32_t shortest_stint = 8, longest_stint = 256;  // Steps between two sorts.

class SortingEngine final : public sim::Engine {
 public:
  SortingEngine(Kernel kernel, const ir::Program& program, const sim::RunRules& rules)
      : kernel_(std::move(kernel)),
        mode_(kernel_.mode.value()),
        width_(kernel_.layout.width()),
        program_(program),
        rules_(rules),
        frames_(std::clamp<std::size_t>(most_bytes_of_frames / kernel_.layout.size(), 1, most_frames),
                LaneFrame(kernel_, program)),
        seeder_(rules.seed) {}
  SortingEngine(const SortingEngine&) = delete;
  SortingEngine& operator=(const SortingEngine&) = delete;

  void simulate(sim::RunFeed& feed, const std::vector<bool>& watched) override {
    for (LaneFrame& frame : frames_) frame.set_watched(watched);
    outcomes_.assign(watched.size(), {});
    seats_.assign(frames_.size() * width_, {});
    has_more_ = true;
    do {
      for (std::size_t frame = 0; frame < frames_.size(); ++frame) {
        if (feed.is_cancelled()) return;
        work_a_stint(frame, feed, watched);
      }
      sort();
    } while (has_more_ || seats_.front().is_taken());
  }

  ir::State last_state() const override { unreachable(); }

 private:
  /// One lane of one frame.
  struct Seat {
    bool is_taken() const { return mode != ir::infinity; }

    std::uint64_t run = 0;
    ir::Value mode = ir::infinity;
  };

  std::uint32_t stop_after(std::uint32_t steps) const {
    return steps + std::min(stint_, rules_.max_steps - steps);
  }

  /// Starts the next run in the lane. Returns false if no run is left.
  bool fill(LaneFrame& frame, unsigned lane, Seat& seat, sim::RunFeed& feed) {
    const std::optional<std::uint64_t> run = has_more_ ? feed.next() : std::nullopt;
    has_more_ = run.has_value();
    if (!run) return false;
    const sim::Start start = feed.start_of(*run);
    ensure(start.origin.empty(), "the kernel is only for runs that begin in the initial state");
    const sim::Stream::Words stream = seeder_.first_state(start.stream, start.phase);
    frame.prepare(1U << lane, {&stream, 1}, stop_after(0));
    for (const auto& [variable, value] : start.settings) frame.set(variable, lane, value);
    seat = {*run, program_.model[mode_].initial};
    return true;
  }

  void work_a_stint(std::size_t number, sim::RunFeed& feed, const std::vector<bool>& watched) {
    LaneFrame& frame = frames_[number];
    const std::span<Seat> seats = std::span(seats_).subspan(number * width_, width_);
    LaneSet running = 0;
    LaneSet fresh = 0;
    for (unsigned lane = 0; lane < width_; ++lane) {
      if (seats[lane].is_taken()) {
        frame.next_stop(lane) = stop_after(frame.next_stop(lane));
        running |= 1U << lane;
      } else if (fill(frame, lane, seats[lane], feed)) {
        fresh |= 1U << lane;
      }
    }
    while ((running | fresh) != 0) {
      const LaneFrame::Stopped stopped = frame.advance(running, fresh);
      for (LaneSet rest = (running | fresh) & ~stopped.running; rest != 0; rest &= rest - 1) {
        const unsigned lane = lowest(rest);
        Seat& seat = seats[lane];
        if (((stopped.at_stop >> lane) & 1U) != 0 && frame.next_stop(lane) < rules_.max_steps) {
          const ir::Value mode = frame.get(mode_, lane);
          switches_ += std::exchange(seat.mode, mode) != mode ? 1 : 0;
          continue;
        }
        if (((stopped.in_doubt >> lane) & 1U) != 0) {
          outcomes_ = sim::Interpreter(program_, rules_).run(feed.start_of(seat.run), watched).outcomes;
        } else {
          conclude(frame, lane);
        }
        feed.record(std::exchange(seat, {}).run, outcomes_);
      }
      running = stopped.running;
      fresh = 0;
    }
  }

  void conclude(LaneFrame& frame, unsigned lane) {
    frame.read_outcomes(1U << lane, outcomes_);
    for (sim::Outcome& outcome : outcomes_) {
      if (outcome.verdict != sim::Verdict::Open) continue;
      outcome.verdict = sim::Verdict::Undecided;
      outcome.steps = rules_.max_steps;
    }
  }

  /// Sorts the runs by mode, with the empty slots last. A run that is already in its mode's range does not
  /// move.
  void sort() {
    std::vector<ir::Value> wanted(seats_.size());
    std::ranges::transform(seats_, wanted.begin(), &Seat::mode);
    std::ranges::sort(wanted);
    for (std::size_t here = 0; here < seats_.size(); ++here) {
      if (seats_[here].mode == wanted[here]) continue;
      std::size_t there = seats_.size() - 1;
      while (seats_[there].mode != wanted[here] || seats_[there].mode == wanted[there]) --there;
      std::swap(seats_[here], seats_[there]);
      frames_[here / width_].swap_runs(here % width_, frames_[there / width_], there % width_);
    }
    // Moving a run costs as much as several of its steps. So if runs switch modes often, sort less often.
    const auto taken = static_cast<std::size_t>(std::ranges::count_if(seats_, &Seat::is_taken));
    if (4 * switches_ > taken) stint_ = std::min(2 * stint_, longest_stint);
    if (8 * switches_ < taken) stint_ = std::max(stint_ / 2, shortest_stint);
    switches_ = 0;
  }

  Kernel kernel_;
  ir::VarId mode_;
  unsigned width_;
  const ir::Program& program_;
  sim::RunRules rules_;
  std::vector<LaneFrame> frames_;
  sim::Seeder seeder_;
  std::vector<Seat> seats_;
  std::vector<sim::Outcome> outcomes_;
  std::uint32_t stint_ = shortest_stint;
  std::size_t switches_ = 0;  // The number of mode switches since the last sort.
  bool has_more_ = false;
};

}  // namespace

std::unique_ptr<sim::Engine> make_sorting_engine(Kernel kernel, const ir::Program& program,
                                                 const sim::RunRules& rules) {
  return std::make_unique<SortingEngine>(std::move(kernel), program, rules);
}

}  // namespace assay::jit
