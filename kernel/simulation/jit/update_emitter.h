#pragma once

#include <map>

#include "kernel/ir/abstract_state.h"
#include "kernel/simulation/jit/lane_choice.h"

/// Emits the updates of commands as masked assignments to a copy of the state.
///
/// Each SIMD *lane* holds one run, and a *mask* selects the lanes that take a command. The *control word*
/// packs the model's program counters into one int (control_word.h). A lane that needs *fallback* has its run
/// repeated by a scalar simulator. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Returns the lanes in which the value is outside the variable's range. The variable must not be a Boolean.
SimdVector is_out_of_range(const ir::Variable& variable, SimdVector value);

/// Builds the next state of all lanes. The model's variables keep their old values until `commit`.
class UpdateEmitter {
 public:
  /// `stepping` holds the lanes that may take part in the step.
  UpdateEmitter(LaneContext& lanes, LaneRandomStream& stream, SimdVector stepping);

  /// Call this before `apply`, and outside any branch of the generated code.
  void prepare(const ir::Command& command);
  /// `known` must hold in the lanes that take the command.
  void apply(const ir::Command& command, const BranchSelection& selection, SimdVector taking,
             const ir::AbstractState& known);
  /// Call this before a branch that contains an `apply`, and again at the end of that branch.
  void flush_control_update();
  /// Writes the variables that live in the frame, so that their next values need not be kept until `commit`.
  /// The moves that have been applied must be complete, and no guard may be evaluated in their lanes
  /// afterwards.
  void commit_to_frame(SimdVector live);
  /// Makes the next state current. A lane of `live` in which a value is out of range needs fallback.
  void commit(SimdVector live);

 private:
  struct NextValue {
    WideMutableVector value;
    bool may_leave_range = false;
  };

  void assign(ir::VarId variable, const NextValue& next_value, SimdVector live);
  void update_control_word(const ir::Command& command, const Masks& branches, SimdVector taking);
  std::optional<SimdVector> value_from_branch_index(const ir::Command& command, ir::VarId variable,
                                                    SimdVector branch) const;

  LaneContext& lanes_;
  LaneRandomStream& stream_;
  const ir::Model& model_;
  std::map<ir::VarId, NextValue> next_values_;
  std::optional<MutableVector> locations_;
  // Consecutive commands often change the control word in the same way, and then share one instruction.
  std::pair<Location, Location> pending_effect_;
  SimdVector pending_lanes_;
};

}  // namespace assay::jit
