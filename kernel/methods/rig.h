#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "kernel/methods/engine_choice.h"

namespace assay::methods {

/// What random streams are for. Part of the draw protocol.
enum class Phase : std::uint8_t {
  Plain,
  Shares,
  Splitting,
  Candidates,
  Sounding,
  Search,
  Length,
  Census,
  Levels,
  Trial,
  CrossCheck,
};

constexpr std::uint64_t phase_of(Phase phase, std::uint64_t part = 0, std::uint32_t number = 0) {
  return static_cast<std::uint64_t>(phase) << 56U | part << 32U | number;
}

/// Thrown by a rig whose work is no longer wanted.
struct Cancelled : std::exception {};

/// Makes sets of runs on one thread.
class Rig {
 public:
  using StartOf = std::function<sim::Start(std::uint64_t run)>;
  using Record = std::function<void(std::uint64_t run, const sim::Outcome&)>;

  Rig(const ir::Program& program, const sim::RunRules& rules, std::shared_ptr<sim::Engine> engine,
      const std::atomic<bool>& cancelled);

  /// One monitor watches runs 0 to count - 1, which end in any order. Throws InputError if one is in error.
  void run(std::uint64_t count, const StartOf& start_of, const Record& record, std::size_t monitor = 0);
  /// Of the run that is being recorded.
  ir::State last_state() const { return engine_->last_state(); }

  std::uint64_t seed() const { return rules_.seed; }
  const ir::Program& program() const { return program_; }
  /// What so many runs and steps cost, in a unit of which a core does some 5e10 in a second. Pilots count
  /// this and never seconds, so that they decide alike on every machine.
  double work(double runs, double steps) const { return runs * work_per_run_ + steps * work_per_step_; }

 private:
  [[noreturn]] void reject_run(const sim::Start& start, const std::vector<bool>& watched,
                               std::size_t monitor) const;

  const ir::Program& program_;
  sim::RunRules rules_;
  std::shared_ptr<sim::Engine> engine_;
  const std::atomic<bool>& cancelled_;
  double work_per_run_, work_per_step_;
};

/// Where a pilot gets its rigs.
struct Bench {
  EngineChooser& chooser;
  const std::atomic<bool>& cancelled;

  Rig rig_for(const ir::Program& program, const sim::RunRules& rules) const;
};

}  // namespace assay::methods
