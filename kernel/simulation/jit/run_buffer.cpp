#include "kernel/simulation/jit/run_buffer.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace assay::jit {
namespace {

constexpr std::size_t runs_per_delivery = 256;

/// Returns the `count` lowest lanes of the set, which must have more.
LaneSet lowest_lanes(LaneSet lanes, std::uint32_t count) {
  LaneSet rest = lanes;
  for (; count > 0; --count) rest &= rest - 1;
  return lanes ^ rest;
}

}  // namespace

RunBuffer::RunBuffer(simulation::BulkRunFeed& feed, LaneFrame& frame, std::uint64_t seed,
                     std::size_t monitors)
    : feed_(feed),
      frame_(frame),
      area_(*frame.at<RefillArea>(frame.layout().refill_area())),
      monitors_(monitors),
      collected_runs_(runs_per_delivery + max_width),
      collected_outcomes_(collected_runs_.size() * monitors) {
  area_.seed = seed;
  area_.first_unseeded = area_.end = 0;
}

LaneSet RunBuffer::fill(LaneSet idle, std::uint32_t first_stop) {
  auto count = static_cast<std::uint32_t>(std::popcount(idle));
  if (end_ - next_ < count) top_up(count);
  if (end_ - next_ < count) {
    count = end_ - next_;
    idle = lowest_lanes(idle, count);
  }
  area_.taking_lanes = idle;
  area_.next = next_;
  area_.first_stop = first_stop;
  const bool are_countable = next_ >= start_of_scope_ && !scope_.verdicts.empty();
  area_.countable_lanes = are_countable ? area_.countable_lanes | idle : area_.countable_lanes & ~idle;
  next_ += count;
  still_in_queue_ |= idle;
  frame_.prepare(idle);
  return idle;
}

std::uint64_t RunBuffer::run_in(unsigned lane) const {
  const bool is_in_queue = ((still_in_queue_ >> lane) & 1U) != 0;
  return is_in_queue ? area_.runs[frame_.at<std::uint32_t>(frame_.layout().place_in_queue())[lane]]
                     : runs_[lane];
}

void RunBuffer::top_up(std::uint32_t wanted) {
  if (is_feed_empty_) return;
  for (LaneSet rest = still_in_queue_; rest != 0; rest &= rest - 1)
    runs_[lowest_lane(rest)] = run_in(lowest_lane(rest));
  still_in_queue_ = 0;
  const auto move_to_front = [&](auto& queue) {
    std::shift_left(queue.begin(), queue.begin() + end_, next_);
  };
  move_to_front(area_.runs);
  std::ranges::for_each(area_.streams, move_to_front);
  start_of_scope_ -= std::min(start_of_scope_, next_);
  area_.first_unseeded = area_.end = end_ -= std::exchange(next_, 0);

  // Claiming more than is wanted would take long runs away from other threads.
  while (end_ < wanted && !is_feed_empty_) {
    if (claimed_.first == claimed_.end) claimed_ = feed_.claim();
    is_feed_empty_ = claimed_.first == claimed_.end;
    const std::uint64_t end = std::min(claimed_.end, claimed_.first + RefillArea::max_appended);
    if (!is_feed_empty_) append({std::exchange(claimed_.first, end), end});
  }
}

void RunBuffer::append(simulation::BulkRunFeed::RunRange runs) {
  if (simulation::CountingScope scope = feed_.counting_scope(runs); scope != scope_) {
    deliver_counts();
    scope_ = std::move(scope);
    start_of_scope_ = end_;
    area_.countable_lanes = 0;
    for (std::size_t i = 0; i < scope_.verdicts.size(); ++i)
      std::fill_n(frame_.at<std::uint32_t>(frame_.layout().countable_verdicts(i)), frame_.layout().width(),
                  scope_.verdicts[i]);
  }
  const auto count = static_cast<std::uint32_t>(runs.end - runs.first);
  std::iota(&area_.runs[end_], &area_.runs[end_] + count, runs.first);
  area_.end = end_ += count;
}

void RunBuffer::collect(LaneSet decided) {
  decided &= ~area_.counted_lanes;
  if (decided == 0) return;
  frame_.read_outcomes(decided, std::span(collected_outcomes_).subspan(collected_ * monitors_));
  for (; decided != 0; decided &= decided - 1) collected_runs_[collected_++] = run_in(lowest_lane(decided));
  if (collected_ >= runs_per_delivery) deliver_outcomes();
}

void RunBuffer::flush() {
  deliver_outcomes();
  deliver_counts();
  area_.taking_lanes = area_.countable_lanes = 0;
}

void RunBuffer::deliver_outcomes() {
  feed_.record_all(std::span(collected_runs_).first(collected_),
                   std::span(collected_outcomes_).first(collected_ * monitors_));
  collected_ = 0;
}

void RunBuffer::deliver_counts() {
  if (area_.counted_runs == 0) return;
  const auto take_sum = [&](std::size_t offset) {
    const std::span<double> sums(frame_.at<double>(offset), frame_.layout().width());
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    std::ranges::fill(sums, 0);
    return static_cast<std::uint64_t>(total);
  };
  std::vector<simulation::OutcomeSums> sums;
  for (std::size_t i = 0; i < monitors_; ++i) {
    auto& [satisfied, triggered] = *frame_.at<MonitorCounts>(frame_.layout().monitor_counts(i));
    sums.push_back(
        {std::exchange(satisfied, 0), std::exchange(triggered, 0), take_sum(frame_.layout().step_sums(i))});
  }
  feed_.record_sums(scope_, std::exchange(area_.counted_runs, 0), sums);
}

}  // namespace assay::jit
