#pragma once

#include <map>

#include "kernel/ir/confinement.h"
#include "kernel/jit/choice.h"

/// Emits the updates of commands as masked assignments to a copy of the state.
namespace assay::jit {

/// Returns the lanes in which the value is outside the variable's range. The variable must not be a Boolean.
Vector is_outside(const ir::Variable& variable, Vector value);

/// Builds the next state of all lanes. The model's variables keep their old values until `commit`.
class Updates {
 public:
  /// `stepping` holds the lanes that may take part in the step.
  Updates(Lanes& lanes, LaneStream& stream, Vector stepping);

  /// Call this before `apply`, and outside any branch of the generated code.
  void prepare(const ir::Command& command);
  /// `known` must hold in the lanes that take the command.
  void apply(const ir::Command& command, const Branching& branching, Vector taking,
             const ir::Confinement& known);
  /// Call this before a branch that contains an `apply`, and again at the end of that branch.
  void settle();
  /// Makes the next state current. A lane of `live` in which a value is out of range needs fallback.
  void commit(Vector live);

 private:
  struct Draft {
    WideCell value;
    bool may_leave_range = false;
  };

  void move_control(const ir::Command& command, const Masks& branches, Vector taking);
  std::optional<Vector> by_arithmetic(const ir::Command& command, ir::VarId variable, Vector branch) const;

  Lanes& lanes_;
  LaneStream& stream_;
  const ir::Model& model_;
  std::map<ir::VarId, Draft> drafts_;
  std::optional<Cell> locations_;
  // Consecutive commands often change the control word in the same way, and then share one instruction.
  std::pair<Location, Location> pending_effect_;
  Vector pending_lanes_;
};

}  // namespace assay::jit
