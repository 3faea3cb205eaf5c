#pragma once

#include <map>

#include "kernel/ir/model.h"

/// A memoryless scheduler of a Markov model as a CSV table, which users read and edit. Each row has the
/// values of the variables in one state, and the action and the commands that are chosen there.
namespace assay::numeric {

inline constexpr std::size_t max_scheduler_rows = 200'000;

/// One choice of a scheduler: the commands that make a step together, sorted by their numbers.
struct Combination {
  ir::ActionId action;
  std::vector<ir::MoveId> commands;
};

/// Maps the values of the table's variables in a state to the choice there.
using SchedulerTable = std::map<std::vector<ir::Value>, Combination>;

/// Writes and reads the tables of one model, which must have guarded commands and outlive this.
class SchedulerFormat {
 public:
  explicit SchedulerFormat(const ir::Model& model);

  const std::vector<ir::VarId>& variables() const { return variables_; }
  /// The choices in the state, in the order of its rows in a StateSpace. Throws ir::EvaluationError.
  std::vector<Combination> choices_in(ir::StateView state) const;
  std::vector<ir::Value> key_of(ir::StateView state) const;

  std::string write(const SchedulerTable& table) const;
  /// Throws InputError, also if a row's choice is not enabled in its state.
  SchedulerTable read(const Span& file) const;

 private:
  class Reader;

  std::vector<std::vector<ir::MoveId>> enabled_combinations(ir::MoveId move, ir::StateView state) const;
  std::string name_commands(const Combination& choice) const;

  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  std::vector<ir::VarId> variables_;
  std::map<ir::MoveId, std::string> command_names_;
};

}  // namespace assay::numeric
