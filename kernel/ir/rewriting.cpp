#include "kernel/ir/rewriting.h"

#include <algorithm>

#include "kernel/support/match.h"

namespace assay::ir {

ExprId rebuild_node(const ExprPool& from, ExprId id, ExprPool& to, const ExprMapping& map_operand) {
  const Expr expr = from[id];  // Copy the node, because the pool may reallocate.
  std::vector<ExprId> operands = operands_of(expr);
  for (ExprId& operand : operands) operand = map_operand(operand);
  return match(
      expr.node, [&](const Constant& constant) { return to.constant(expr.type, constant.value); },
      [&](const Read& read) { return to.read(read.variable, expr.type, expr.range); },
      [&](const Element& element) {
        return to.element({element.array, operands[0]}, expr.type, {expr.range.low, expr.range.high});
      },
      [&](const Lookup& lookup) { return to.lookup(*from.tables()[lookup.table], operands[0]); },
      [&](const Unary& unary) { return to.unary(unary.op, operands[0]); },
      [&](const Binary& binary) { return to.binary(binary.op, operands[0], operands[1]); },
      [&](const Select&) { return to.select(operands[0], operands[1], operands[2]); });
}

void replace_expressions(Block& block, const ExprMapping& replacement) {
  const auto replace = [&](ExprId& id) { id = replacement(id); };
  for (Statement& statement : block) {
    match(
        statement.node, [&](Assignment& assignment) { replace(assignment.value); },
        [&](ElementAssignment& assignment) {
          replace(assignment.target.subscript);
          replace(assignment.value);
        },
        [&](If& branch) {
          replace(branch.condition);
          replace_expressions(branch.then, replacement);
          replace_expressions(branch.otherwise, replacement);
        },
        [&](While& loop) {
          replace(loop.condition);
          replace_expressions(loop.body, replacement);
        },
        [&](Check& check) {
          replace(check.condition);
          if (check.offending_value) replace(*check.offending_value);
        },
        [&](Draw& draw) {
          if (draw.parameter) replace(*draw.parameter);
        },
        [](Call&) {}, [&](Decide& decide) { replace(decide.satisfied); },
        [&](Probe& probe) { std::ranges::for_each(probe.watched, replace); });
  }
}

void rewrite_statements(Block& block, const StatementRewriter& rewrite) {
  Block rewritten;
  rewritten.reserve(block.size());
  for (Statement& statement : block) {
    const RewriteAction action = rewrite(statement, rewritten);
    if (action == RewriteAction::Remove) continue;
    if (action == RewriteAction::Keep) {
      if (auto* branch = std::get_if<If>(&statement.node)) {
        rewrite_statements(branch->then, rewrite);
        rewrite_statements(branch->otherwise, rewrite);
      } else if (auto* loop = std::get_if<While>(&statement.node)) {
        rewrite_statements(loop->body, rewrite);
      }
    }
    rewritten.push_back(std::move(statement));
  }
  block = std::move(rewritten);
}

void replace_draws(Model& model, const std::function<Block(const Draw&)>& replace) {
  for (Procedure& procedure : model.procedures) {
    rewrite_statements(procedure.body, [&](const Statement& statement, Block& preceding) {
      const auto* draw = std::get_if<Draw>(&statement.node);
      if (draw == nullptr) return RewriteAction::Keep;
      std::ranges::move(replace(*draw), std::back_inserter(preceding));
      return RewriteAction::Remove;
    });
  }
}

}  // namespace assay::ir
