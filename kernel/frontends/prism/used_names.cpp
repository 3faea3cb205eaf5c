#include "kernel/frontends/prism/used_names.h"

namespace assay::prism {
namespace {

using ExpressionKind = ast::Expression::Kind;

void add_variable(UsedNames& used_names, const ast::Variable& variable) {
  for (const ast::Expression& end : variable.range) used_names.add(end);
  if (variable.initial) used_names.add(*variable.initial);
}

void add_command(UsedNames& used_names, const ast::Command& command) {
  used_names.add(command.guard);
  for (const ast::Branch& branch : command.branches) {
    if (branch.weight) used_names.add(*branch.weight);
    for (const ast::Assignment& assignment : branch.update) used_names.add(assignment.value);
  }
}

}  // namespace

void UsedNames::add_definitions(const ast::Declarations& declarations) {
  for (const ast::Constant& constant : declarations.constants) {
    if (constant.value) bodies_[{ExpressionKind::Name, constant.name.text()}] = &*constant.value;
  }
  for (const auto& [name, body] : declarations.formulas) bodies_[{ExpressionKind::Name, name.text()}] = &body;
  for (const auto& [name, body] : declarations.labels) bodies_[{ExpressionKind::Quoted, name.text()}] = &body;
}

void UsedNames::add(const ast::Expression& expression) {
  for (std::vector<const ast::Expression*> pending{&expression}; !pending.empty();) {
    const ast::Expression& next = *pending.back();
    pending.pop_back();
    for_each_subexpression(next, [&](const ast::Expression& part) {
      if (part.kind != ExpressionKind::Name && part.kind != ExpressionKind::Quoted) return;
      const Key key{part.kind,
                    part.kind == ExpressionKind::Name ? part.span.text() : part.tokens.front().text()};
      if (found_.insert(key).second && bodies_.contains(key)) pending.push_back(bodies_.at(key));
    });
  }
}

UsedNames names_used_by(const ast::Model& model) {
  UsedNames used_names;
  used_names.add_definitions(model.declarations);
  for (const ast::Definition& formula : model.declarations.formulas) used_names.add(formula.body);
  for (const ast::Definition& label : model.declarations.labels) used_names.add(label.body);
  for (const ast::Variable& variable : model.globals) add_variable(used_names, variable);
  for (const ast::Module& module : model.modules) {
    for (const ast::Variable& variable : module.variables) add_variable(used_names, variable);
    for (const ast::Command& command : module.commands) add_command(used_names, command);
    for (const ast::Rename& rename : module.renames) used_names.add({ExpressionKind::Name, rename.to});
  }
  for (const ast::Rewards& rewards : model.rewards) {
    for (const ast::RewardItem& item : rewards.items) {
      used_names.add(item.guard);
      used_names.add(item.value);
    }
  }
  if (model.initial_states) used_names.add(*model.initial_states);
  return used_names;
}

}  // namespace assay::prism
