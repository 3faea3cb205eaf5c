#pragma once

#include <functional>

#include "kernel/ir/model.h"

/// What the passes over a model have in common.
namespace assay::methods {

/// Puts the block that `replace` makes of each draw of a script in its place.
void replace_draws(ir::Model& model, const std::function<ir::Block(const ir::Draw&)>& replace);

/// Each once, in order.
std::vector<ir::MoveId> commands_under(const ir::Model& model, const std::vector<ir::MoveId>& moves);

/// Those that some command or the script's step writes, and that are part of what a state is.
std::vector<ir::VarId> changing_variables(const ir::Model& model);

/// The move, together with a command of one branch that may block it, scale its rate, or note that it was
/// taken.
ir::MoveId behind_gate(ir::Model& model, ir::MoveId move, ir::ExprId guard, ir::Branch branch);

/// Has the model work the value out once in each state. Returns what reads it.
ir::ExprId derive(ir::Model& model, ir::ExprId value, const Span& span = {});

/// Of at least one number.
ir::ExprId greatest_of(ir::ExprPool& pool, std::span<const ir::ExprId> numbers);

}  // namespace assay::methods
