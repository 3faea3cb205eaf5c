#pragma once

#include "kernel/ir/model.h"

/// Helpers for the passes that transform a model: scheduling, failure biasing and splitting.
namespace assay::methods {

/// Returns the commands in the subtrees of `moves`, sorted and without duplicates.
std::vector<ir::MoveId> commands_under(const ir::GuardedCommands& commands,
                                       const std::vector<ir::MoveId>& moves);

/// Returns the state variables that some command or the script's step writes. It omits transient and scratch
/// ones.
std::vector<ir::VarId> changing_variables(const ir::Model& model);

/// Synchronises the move with a new single-branch command, the gate. The gate can block the move, scale its
/// rate, or record that it was taken.
ir::MoveId synchronize_with_gate(ir::GuardedCommands& commands, ir::MoveId move, ir::ExprId guard,
                                 ir::Branch branch);

/// Makes the model compute the value once per state. Returns an expression that reads the result.
ir::ExprId add_derived_value(ir::Model& model, ir::GuardedCommands& commands, ir::ExprId value,
                             const Span& span = {});

/// Returns an expression for the maximum. `numbers` must not be empty.
ir::ExprId max_of(ir::ExprPool& pool, std::span<const ir::ExprId> numbers);

}  // namespace assay::methods
