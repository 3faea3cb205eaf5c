#include "kernel/frontends/prism/composition.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
namespace {

using ir::ActionId;
using ir::MoveId;
using SystemKind = ast::System::Kind;

void append(std::vector<MoveId>& to, const std::vector<MoveId>& moves) {
  to.insert(to.end(), moves.begin(), moves.end());
}

class SystemComposer {
 public:
  SystemComposer(ir::GuardedCommands& commands, const std::vector<ModuleProcess>& modules)
      : commands_(commands), modules_(modules) {}

  Process compose_default() {
    std::vector<Process> all(modules_.size());
    std::ranges::transform(modules_, all.begin(), &ModuleProcess::process);
    return in_parallel(all, SystemKind::Synchronise, {});
  }

  Process compose_system_block(const ast::System& system) {
    Process result = build(system);
    for (const ModuleProcess& module : modules_) {
      if (used_.contains(module.name.text())) continue;
      reject(module.name,
             fmt::format("the module '{}' is missing from the system block", module.name.text()));
    }
    return result;
  }

 private:
  Process build(const ast::System& system) {
    std::vector<Process> parts;
    parts.reserve(system.parts.size());
    for (const ast::System& part : system.parts) parts.push_back(build(part));
    std::map<ActionId, ActionId> new_actions;
    switch (system.kind) {
      case SystemKind::Module: return use_module(system.names.front());
      case SystemKind::Synchronise:
      case SystemKind::Interleave:
      case SystemKind::SynchroniseOn: return in_parallel(parts, system.kind, system.names);
      case SystemKind::Hide:
        for (const Span& name : system.names) new_actions[find_action(commands_, name)] = ir::silent_action;
        return relabel(parts.front(), new_actions);
      case SystemKind::Rename:
        for (std::size_t i = 0; i < system.names.size(); i += 2) {
          const ActionId from = find_action(commands_, system.names[i]);
          if (!new_actions.emplace(from, intern_action(commands_, system.names[i + 1].text())).second) {
            reject(system.names[i], fmt::format("'{}' is renamed twice", system.names[i].text()));
          }
        }
        return relabel(parts.front(), new_actions);
    }
    unreachable();
  }

  Process use_module(const Span& name) {
    std::vector<std::string> known;
    for (const ModuleProcess& module : modules_) {
      known.emplace_back(module.name.text());
      if (module.name.text() != name.text()) continue;
      if (!used_.insert(name.text()).second)
        reject(name, fmt::format("the module '{}' is used twice", name.text()));
      return module.process;
    }
    reject(name, fmt::format("unknown module '{}'", name.text()), did_you_mean(name.text(), known));
  }

  static Process relabel(const Process& process, const std::map<ActionId, ActionId>& new_actions) {
    Process result;
    for (const auto& [action, moves] : process) {
      append(result[new_actions.contains(action) ? new_actions.at(action) : action], moves);
    }
    return result;
  }

  Process in_parallel(const std::vector<Process>& parts, SystemKind kind, const std::vector<Span>& names) {
    std::set<ActionId> listed;
    for (const Span& name : names) listed.insert(find_action(commands_, name));
    // For each action, the moves of each operand that has the action in its alphabet.
    std::map<ActionId, std::vector<std::vector<MoveId>>> offers;
    for (const Process& part : parts) {
      for (const auto& [action, moves] : part) offers[action].push_back(moves);
    }
    Process result;
    for (const auto& [action, offered] : offers) {
      std::vector<MoveId>& moves = result[action];
      const bool shared =
          kind == SystemKind::Synchronise && action != ir::silent_action && offered.size() > 1;
      if (!shared && !listed.contains(action)) {
        for (const std::vector<MoveId>& offer : offered) append(moves, offer);
      } else if ((shared || offered.size() == parts.size()) &&
                 std::ranges::none_of(offered, &std::vector<MoveId>::empty)) {
        moves = {synchronise(offered)};
      }
    }
    return result;
  }

  MoveId synchronise(const std::vector<std::vector<MoveId>>& offers) {
    ir::Synchronization all;
    for (const std::vector<MoveId>& offer : offers) {
      all.parts.push_back(offer.size() == 1 ? offer.front() : commands_.add(ir::Choice{offer}));
    }
    return commands_.add(std::move(all));
  }

  ir::GuardedCommands& commands_;
  const std::vector<ModuleProcess>& modules_;
  std::set<std::string_view> used_;
};

}  // namespace

ActionId intern_action(ir::GuardedCommands& commands, std::string_view name) {
  const auto id = static_cast<ActionId>(std::ranges::find(commands.actions, name) - commands.actions.begin());
  if (id == commands.actions.size()) commands.actions.emplace_back(name);
  return id;
}

ActionId find_action(const ir::GuardedCommands& commands, const Span& name) {
  const auto found = std::ranges::find(commands.actions, name.text());
  if (found != commands.actions.end()) return static_cast<ActionId>(found - commands.actions.begin());
  reject(name, fmt::format("unknown action '{}'", name.text()), did_you_mean(name.text(), commands.actions));
}

void compose(ir::GuardedCommands& commands, const std::vector<ModuleProcess>& modules,
             const std::optional<ast::System>& system) {
  SystemComposer composer(commands, modules);
  for (const auto& [action, moves] :
       system ? composer.compose_system_block(*system) : composer.compose_default()) {
    append(commands.choices.parts, moves);
    commands.choice_actions.insert(commands.choice_actions.end(), moves.size(), action);
  }
}

}  // namespace assay::prism
