#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "kernel/front/prism/ast.h"

namespace assay::prism {

/// For each action in a process's alphabet, the moves that perform it. An action that has none is
/// still in the alphabet, and blocks its partners.
using Process = std::map<ir::ActionId, std::vector<ir::MoveId>>;

struct ModuleProcess {
  Span name;
  Process process;
};

/// The id of the action, which is added if it is new.
ir::ActionId intern_action(ir::Model& model, std::string_view name);
/// The id of an action that must exist. Throws InputError.
ir::ActionId find_action(const ir::Model& model, const Span& name);

/// Puts the modules together into the model's options, as the system block says. Without one, they
/// all run in parallel and synchronise on the actions that they share. Throws InputError.
void compose(ir::Model& model, const std::vector<ModuleProcess>& modules,
             const std::optional<ast::System>& system);

}  // namespace assay::prism
