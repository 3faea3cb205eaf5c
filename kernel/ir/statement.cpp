#include "kernel/ir/statement.h"

#include "kernel/support/match.h"

namespace assay::ir {

Block operator+(Block first, const Block& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    if (const auto* branch = std::get_if<If>(&statement.node)) {
      for_each_statement(branch->then, visit);
      for_each_statement(branch->otherwise, visit);
    } else if (const auto* loop = std::get_if<While>(&statement.node)) {
      for_each_statement(loop->body, visit);
    }
  }
}

std::vector<ExprId> expressions_of(const Statement& statement) {
  using Ids = std::vector<ExprId>;
  return match(
      statement.node, [](const Assignment& a) { return Ids{a.value}; },
      [](const ElementAssignment& a) { return Ids{a.target.subscript, a.value}; },
      [](const If& branch) { return Ids{branch.condition}; },
      [](const While& loop) { return Ids{loop.condition}; },
      [](const Check& check) { return Ids{check.condition}; },
      [](const Draw& draw) { return draw.parameter ? Ids{*draw.parameter} : Ids{}; },
      [](const Call&) { return Ids{}; }, [](const Decide& decide) { return Ids{decide.satisfied}; },
      [](const Probe&) { return Ids{}; });
}

}  // namespace assay::ir
