#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "kernel/simulation/jit/simulation_kernel.h"
#include "kernel/simulation/random_stream.h"
#include "kernel/simulation/simulator.h"

namespace assay::jit {

inline unsigned lowest_lane(LaneSet lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// Owns the memory of one frame. A simulator uses it between kernel calls to start runs in lanes, and to read
/// their variables and outcomes.
class LaneFrame {
 public:
  /// Keeps references to both arguments.
  LaneFrame(const SimulationKernel& kernel, const ir::Program& program);

  /// The lanes that are still running after a call, that need fallback, and that have reached their next stop
  /// with a monitor still pending. All other lanes of the call are decided.
  struct AdvanceResult {
    LaneSet running, needs_fallback, at_stop;
  };
  /// See KernelFunction.
  AdvanceResult advance(LaneSet running, LaneSet fresh);

  void set_watched(const std::vector<bool>& watched);
  /// Prepares the lowest idle lanes to start new runs, one lane for each stream. Returns these lanes.
  LaneSet prepare(LaneSet idle, std::span<const simulation::RandomStream::Words> streams,
                  std::uint32_t first_stop);
  /// Sets up a run that continues from `resume_state`. The caller must pass its lane as running, not as
  /// fresh.
  void set_resume_state(unsigned lane, ir::StateView resume_state);

  std::uint32_t& next_stop(unsigned lane) { return slot<std::uint32_t>(layout_.next_stop())[lane]; }
  ir::Value get(ir::VarId id, unsigned lane) const;
  void set(ir::VarId id, unsigned lane, ir::Value value);

  /// Writes all outcomes of the lowest lane, then all of the next, and so on. Fields that the monitors cannot
  /// produce are left unchanged.
  void read_outcomes(LaneSet lanes, std::span<simulation::RunOutcome> outcomes) const;
  void write_verdicts(unsigned lane, std::span<const simulation::RunOutcome> outcomes);

  /// Swaps two runs of a script between steps. `other` is this frame or another frame of the same kernel.
  void swap_runs(unsigned lane, LaneFrame& other, unsigned other_lane);

 private:
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  template <class T>
  T* slot(std::size_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(memory_.data()) + offset);
  }
  template <class T>
  const T* slot(std::size_t offset) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(memory_.data()) + offset);
  }
  void read_values(unsigned lane, std::span<simulation::RunOutcome> outcomes) const;

  const SimulationKernel& kernel_;
  const FrameLayout& layout_;
  const ir::Program& program_;
  std::vector<CacheLine> memory_;
  // The variables that must be reset to their initial values for a new run.
  std::vector<ir::VarId> variables_to_reset_;
  bool has_values_;
};

}  // namespace assay::jit
