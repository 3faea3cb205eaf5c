#pragma once

#include <array>
#include <vector>

#include "kernel/jit/kernel.h"
#include "kernel/sim/interpreter.h"

namespace assay::jit {

/// Keeps the lanes of a compiled kernel full of runs.
class LaneEngine : public sim::Engine {
 public:
  LaneEngine(const Kernel& kernel, const ir::Program& program, const sim::RunRules& rules);

  void simulate(sim::RunFeed& feed, const std::vector<bool>& watched) override;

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

  void begin_run(unsigned lane, std::uint64_t run, const std::vector<bool>& watched);
  /// Reads the outcomes of a lane that has stopped. Returns whether its run is over.
  bool conclude(unsigned lane);
  bool pass_checkpoint(unsigned lane);

  const Kernel& kernel_;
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
};

}  // namespace assay::jit
