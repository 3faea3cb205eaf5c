#pragma once

#include <array>
#include <vector>

#include "kernel/simulation/jit/lane_frame.h"
#include "kernel/simulation/jit/refill_area.h"

/// Compiled code (a *kernel*) steps one run in each SIMD *lane* of a *frame*. A BulkRunFeed supplies the
/// numbers of the runs, and receives their outcomes. *Plain* runs all start in the initial state, so the
/// kernel can start them by itself. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Moves plain runs from a BulkRunFeed into the lanes of a frame, and their outcomes back. A run may take
/// only nanoseconds, so the kernel does what it can of this with vector instructions: see refill_emitter.h.
class RunBuffer {
 public:
  RunBuffer(simulation::BulkRunFeed& feed, LaneFrame& frame, std::uint64_t seed, std::size_t monitors);

  /// Gives new runs to the lowest of the idle lanes, as far as there are any. They start in the next call of
  /// the kernel. Returns their lanes.
  LaneSet fill(LaneSet idle, std::uint32_t first_stop);
  std::uint64_t run_in(unsigned lane) const;
  /// Takes the outcomes of those decided lanes that the kernel has not counted.
  void collect(LaneSet decided);
  /// Hands all that has been collected and counted to the feed.
  void flush();

 private:
  void top_up(std::uint32_t wanted);
  void append(simulation::BulkRunFeed::RunRange runs);
  void deliver_outcomes();
  void deliver_counts();

  simulation::BulkRunFeed& feed_;
  LaneFrame& frame_;
  RefillArea& area_;
  std::size_t monitors_;

  simulation::BulkRunFeed::RunRange claimed_;  // Not yet in the queue.
  bool is_feed_empty_ = false;
  std::uint32_t next_ = 0, end_ = 0;  // The part of the queue that no lane has taken.
  LaneSet still_in_queue_ = 0;        // These lanes know their runs only by their places in the queue.
  std::array<std::uint64_t, max_width> runs_{};

  simulation::CountingScope scope_;
  // The outcomes of runs may be added up only if they have the same *scope* (simulation::CountingScope).
  std::uint32_t start_of_scope_ = 0;  // The runs before this place in the queue belong to an earlier scope.
  std::vector<std::uint64_t> collected_runs_;
  std::vector<simulation::RunOutcome> collected_outcomes_;
  std::size_t collected_ = 0;
};

}  // namespace assay::jit
