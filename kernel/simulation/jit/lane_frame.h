#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "kernel/simulation/jit/simulation_kernel.h"
#include "kernel/simulation/random_stream.h"
#include "kernel/simulation/simulator.h"

/// The *frame* is the memory in which a compiled function (a *kernel*) keeps its runs, one in each SIMD
/// *lane*. A *fresh* lane starts a new run. A lane's *stop* is the step count at which it must pause. A lane
/// that needs *fallback* must have its run repeated by a scalar simulator. simulation_kernel.h defines the
/// terms of the JIT.
namespace assay::jit {

inline unsigned lowest_lane(LaneSet lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// Owns the memory of one frame. A simulator uses it between kernel calls to start runs in lanes, and to read
/// their variables and outcomes.
class LaneFrame {
 public:
  /// Keeps references to both arguments.
  LaneFrame(const SimulationKernel& kernel, const ir::Program& program);
  LaneFrame(const LaneFrame&) = delete;
  LaneFrame& operator=(const LaneFrame&) = delete;

  const FrameLayout& layout() const { return layout_; }
  template <class T>
  T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(start_ + offset);
  }

  /// The lanes that are still running after a call, that need fallback, and that have reached their next stop
  /// with a monitor still pending. All other lanes of the call are decided.
  struct AdvanceResult {
    LaneSet running, needs_fallback, at_stop;
  };
  /// See KernelFunction.
  AdvanceResult advance(LaneSet running, LaneSet fresh);

  void set_watched(const std::vector<bool>& watched);
  /// Prepares lanes for runs from the initial state. The kernel itself gives them their random streams and
  /// their first stops: see refill_emitter.h.
  void prepare(LaneSet lanes) {
    if (runtime_ || !parameters_.empty()) reset_runs(lanes);
  }
  void prepare(unsigned lane, const simulation::RandomStream& stream, std::uint32_t first_stop);
  /// Gives a prepared lane the settings and the state in which its run starts. If the run is resumed, the
  /// caller must pass its lane as running, not as fresh.
  void customize(unsigned lane, const simulation::RunStart& start);
  /// Call this before reading the model's variables in the lane.
  void store_state(unsigned lane) const {
    if (runtime_) runtime_->store_state(lane);
  }

  std::uint32_t& next_stop(unsigned lane) { return at<std::uint32_t>(layout_.next_stop())[lane]; }
  ir::Value get(ir::VarId id, unsigned lane) const;
  void set(ir::VarId id, unsigned lane, ir::Value value);

  /// Writes all outcomes of the lowest lane, then all of the next, and so on. Fields that the monitors cannot
  /// produce are left unchanged.
  void read_outcomes(LaneSet lanes, std::span<simulation::RunOutcome> outcomes) const;
  void write_verdicts(unsigned lane, std::span<const simulation::RunOutcome> outcomes);

  /// Tells the feed, which supplies the runs and receives their outcomes, that the runs in these lanes have
  /// been abandoned.
  void abandon(LaneSet lanes, simulation::RunFeed& feed) const;

  /// Swaps two runs of a script between steps. `other` is this frame or another frame of the same kernel.
  void swap_runs(unsigned lane, LaneFrame& other, unsigned other_lane);

 private:
  void reset_runs(LaneSet lanes);
  void read_values(unsigned lane, std::span<simulation::RunOutcome> outcomes) const;

  const SimulationKernel& kernel_;
  const FrameLayout& layout_;
  const ir::Program& program_;
  std::unique_ptr<void, void (*)(void*)> memory_;
  std::byte* start_;  // The first cache line of the memory.
  std::unique_ptr<KernelRuntime> runtime_;
  std::vector<ir::VarId> parameters_;
  bool has_values_;
};

}  // namespace assay::jit
