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

}  // namespace assay::ir
