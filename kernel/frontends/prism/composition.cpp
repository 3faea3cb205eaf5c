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
  SystemComposer(ir::GuardedCommands& commands, ActionTable& actions,
                 const std::vector<ModuleProcess>& modules)
      : commands_(commands), actions_(actions), modules_(modules) {}

  Process compose_default() {
    std::vector<Process> all(modules_.size());
    std::ranges::transform(modules_, all.begin(), &ModuleProcess::process);
    return in_parallel(all, SystemKind::Synchronise, {});
  }

  Process compose_system_block(const ast::System& system) {
    for (const ModuleProcess& module : modules_) by_name_.emplace(module.name.text(), &module.process);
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
        for (const Span& name : system.names) new_actions[actions_.find(name)] = ir::silent_action;
        return relabel(parts.front(), new_actions);
      case SystemKind::Rename:
        for (std::size_t i = 0; i < system.names.size(); i += 2) {
          const ActionId from = actions_.find(system.names[i]);
          if (!new_actions.emplace(from, actions_.intern(system.names[i + 1].text())).second) {
            reject(system.names[i], fmt::format("'{}' is renamed twice", system.names[i].text()));
          }
        }
        return relabel(parts.front(), new_actions);
    }
    unreachable();
  }

  Process use_module(const Span& name) {
    if (const auto found = by_name_.find(name.text()); found != by_name_.end()) {
      if (!used_.insert(name.text()).second)
        reject(name, fmt::format("the module '{}' is used twice", name.text()));
      return *found->second;
    }
    std::vector<std::string> known;
    known.reserve(modules_.size());
    for (const ModuleProcess& module : modules_) known.emplace_back(module.name.text());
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
    for (const Span& name : names) listed.insert(actions_.find(name));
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
  ActionTable& actions_;
  const std::vector<ModuleProcess>& modules_;
  std::map<std::string_view, const Process*> by_name_;
  std::set<std::string_view> used_;
};

}  // namespace

ActionTable::ActionTable(ir::GuardedCommands& commands) : names_(commands.actions) {
  for (std::size_t i = 0; i < names_.size(); ++i) ids_.emplace(names_[i], static_cast<ActionId>(i));
}

ActionId ActionTable::intern(std::string_view name) {
  const auto [entry, is_new] = ids_.emplace(name, static_cast<ActionId>(names_.size()));
  if (is_new) names_.emplace_back(name);
  return entry->second;
}

ActionId ActionTable::find(const Span& name) const {
  if (const auto found = ids_.find(name.text()); found != ids_.end()) return found->second;
  reject(name, fmt::format("unknown action '{}'", name.text()), did_you_mean(name.text(), names_));
}

void compose(ir::GuardedCommands& commands, ActionTable& actions, const std::vector<ModuleProcess>& modules,
             const std::optional<ast::System>& system) {
  SystemComposer composer(commands, actions, modules);
  for (const auto& [action, moves] :
       system ? composer.compose_system_block(*system) : composer.compose_default()) {
    append(commands.choices.parts, moves);
    commands.choice_actions.insert(commands.choice_actions.end(), moves.size(), action);
  }
}

}  // namespace assay::prism
