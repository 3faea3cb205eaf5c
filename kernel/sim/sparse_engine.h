#pragma once

#include "kernel/sim/interpreter.h"
#include "kernel/sim/move_tree.h"

namespace assay::sim {

/// Makes one run at a time of a model with moves, and in each step looks only at the commands that the last
/// one touched. It needs no compiler, and a step costs about the logarithm of the model's size. The
/// interpreter redoes a run in which anything goes wrong.
class SparseEngine : public Engine {
 public:
  SparseEngine(const ir::Program& program, const RunRules& rules);
  SparseEngine(const SparseEngine&) = delete;
  SparseEngine& operator=(const SparseEngine&) = delete;

  void simulate(RunFeed& feed, const std::vector<bool>& watched) override;
  ir::State last_state() const override { return redone_ ? redone_->last_state : values_; }

 private:
  ir::Value& at(ir::VarId variable) { return values_[index(variable)]; }
  void assign(ir::VarId variable, ir::Value value);
  void begin_run(const Start& start, const std::vector<bool>& watched);
  void step();
  void pass_checkpoint();
  void tell_monitors(ir::Block ir::Monitor::* event, std::uint32_t steps);
  void conclude();

  const ir::Program& program_;
  RunRules rules_;
  Interpreter interpreter_;
  Checkpoints checkpoints_;
  std::vector<ir::VarId> transients_;
  std::vector<ir::VarId> of_monitors_;  // And of the clock.

  ir::State values_;
  MoveTree moves_;
  Executor executor_;
  std::vector<ir::VarId> assigned_;  // In this run, so that only they need to be reset for the next.
  std::vector<std::uint8_t> is_assigned_;
  std::vector<Setting> changes_;
  Stream stream_;
  Trail trail_;
  std::uint32_t steps_ = 0, next_stop_ = 0;
  std::vector<Outcome> outcomes_;
  std::vector<std::size_t> open_monitors_;
  std::optional<RunRecord> redone_;
};

/// The quickest that needs no compiler.
std::unique_ptr<Engine> make_scalar_engine(const ir::Program& program, const RunRules& rules);

}  // namespace assay::sim
