#pragma once

#include <array>
#include <vector>

#include "kernel/jit/kernel.h"
#include "kernel/sim/interpreter.h"

namespace assay::jit {

/// Keeps the lanes of a compiled kernel full of runs.
class LaneEngine : public sim::Engine {
 public:
  LaneEngine(Kernel kernel, const ir::Program& program, const sim::RunRules& rules);

  void simulate(sim::RunFeed& feed, const std::vector<bool>& watched) override;
  ir::State last_state() const override;

 private:
  struct Lane {
    std::uint64_t run = 0;
    sim::Trail trail;
  };
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  template <class T>
  T read(std::size_t offset, unsigned lane) const;
  template <class T>
  void write(std::size_t offset, unsigned lane, T value);
  ir::Value read_variable(ir::VarId id, unsigned lane) const;
  void write_variable(ir::VarId id, unsigned lane, ir::Value value);

  void begin_run(unsigned lane, const sim::Start& start, const std::vector<bool>& watched);
  /// Reads the outcomes of a lane that has stopped. Returns whether its run is over.
  bool conclude(unsigned lane);
  bool pass_checkpoint(unsigned lane);

  Kernel kernel_;
  const FrameLayout& layout_;
  const ir::Program& program_;
  sim::RunRules rules_;
  sim::Checkpoints checkpoints_;
  sim::Interpreter interpreter_;
  std::uint32_t first_stop_;
  std::vector<CacheLine> frame_;
  std::vector<Lane> lanes_;
  std::vector<ir::VarId> residents_;  // Those that a run needs to find at their initial values.
  std::vector<sim::Outcome> outcomes_;
  ir::State snapshot_;
  std::optional<unsigned> recorded_lane_;  // Or else the run is this one, which the interpreter has redone.
  sim::RunRecord redone_;
};

}  // namespace assay::jit
