#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "kernel/frontends/prism/ast.h"

/// The parallel composition of PRISM modules, with synchronisation on actions as in CSP, hiding and renaming.
namespace assay::prism {

/// A module, or a composition of modules. Its alphabet is the set of actions that it takes part in. This maps
/// each of them to the moves (the commands, or combinations of commands) that perform it. An action that has
/// no moves is still in the alphabet, so it blocks the processes that synchronise on it.
using Process = std::map<ir::ActionId, std::vector<ir::MoveId>>;

struct ModuleProcess {
  Span name;
  Process process;
};

/// Looks up a model's actions by name. All new actions must be added through it.
class ActionTable {
 public:
  explicit ActionTable(ir::GuardedCommands& commands);

  /// Returns the id of the action, and adds the action if it is new.
  ir::ActionId intern(std::string_view name);
  /// Returns the id of an existing action. Throws InputError if there is none with this name.
  ir::ActionId find(const Span& name) const;

 private:
  std::vector<std::string>& names_;
  std::map<std::string, ir::ActionId, std::less<>> ids_;
};

/// Composes the modules as the system block says, and stores the result in `commands.choices`. Without a
/// system block, all modules run in parallel and synchronise on their shared actions. Throws InputError.
void compose(ir::GuardedCommands& commands, ActionTable& actions, const std::vector<ModuleProcess>& modules,
             const std::optional<ast::System>& system);

}  // namespace assay::prism
