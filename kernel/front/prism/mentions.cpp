#include "kernel/front/prism/mentions.h"

namespace assay::prism {
namespace {

using Kind = ast::Expression::Kind;

void add_variable(Mentions& mentions, const ast::Variable& variable) {
  for (const ast::Expression& end : variable.range) mentions.add(end);
  if (variable.initial) mentions.add(*variable.initial);
}

void add_command(Mentions& mentions, const ast::Command& command) {
  mentions.add(command.guard);
  for (const ast::Branch& branch : command.branches) {
    if (branch.weight) mentions.add(*branch.weight);
    for (const ast::Assignment& assignment : branch.update) mentions.add(assignment.value);
  }
}

}  // namespace

void Mentions::follow(const ast::Declarations& declarations) {
  for (const ast::Constant& constant : declarations.constants) {
    if (constant.value) bodies_[{Kind::Name, constant.name.text()}] = &*constant.value;
  }
  for (const auto& [name, body] : declarations.formulas) bodies_[{Kind::Name, name.text()}] = &body;
  for (const auto& [name, body] : declarations.labels) bodies_[{Kind::Quoted, name.text()}] = &body;
}

void Mentions::add(const ast::Expression& expression) {
  for (std::vector<const ast::Expression*> pending{&expression}; !pending.empty();) {
    const ast::Expression& next = *pending.back();
    pending.pop_back();
    for_each_part(next, [&](const ast::Expression& part) {
      if (part.kind != Kind::Name && part.kind != Kind::Quoted) return;
      const Key key{part.kind, part.kind == Kind::Name ? part.span.text() : part.marks.front().text()};
      if (found_.insert(key).second && bodies_.contains(key)) pending.push_back(bodies_.at(key));
    });
  }
}

Mentions mentions_of(const std::vector<Inquiry>& inquiries, const std::vector<ast::Properties>& files) {
  Mentions mentions;
  for (const ast::Properties& file : files) mentions.follow(file.declarations);
  for (const Inquiry& inquiry : inquiries) {
    mentions.add(inquiry.body);
    for (const ast::Query& query : inquiry.queries) {
      mentions.add(query.operand);
      if (query.structure) mentions.add(*query.structure);
      if (query.bound) mentions.add(*query.bound);
    }
  }
  return mentions;
}

Mentions mentions_of(const ast::Model& model) {
  Mentions mentions;
  mentions.follow(model.declarations);
  for (const ast::Definition& formula : model.declarations.formulas) mentions.add(formula.body);
  for (const ast::Definition& label : model.declarations.labels) mentions.add(label.body);
  for (const ast::Variable& variable : model.globals) add_variable(mentions, variable);
  for (const ast::Module& module : model.modules) {
    for (const ast::Variable& variable : module.variables) add_variable(mentions, variable);
    for (const ast::Command& command : module.commands) add_command(mentions, command);
    for (const ast::Rename& rename : module.renames) mentions.add({Kind::Name, rename.to});
  }
  for (const ast::Rewards& rewards : model.rewards) {
    for (const ast::RewardItem& item : rewards.items) {
      mentions.add(item.guard);
      mentions.add(item.value);
    }
  }
  if (model.initial_states) mentions.add(*model.initial_states);
  return mentions;
}

}  // namespace assay::prism
