#include "kernel/ir/evaluate.h"

#include "kernel/support/match.h"

namespace assay::ir {
namespace {

template <class Op, class... Operands>
[[noreturn, gnu::noinline]] void fail(Op op, Operands... operands) {
  throw EvaluationError(explain_failure(op, operands...));
}

/// Evaluates variables and constants inline. Most operands are of these kinds, and a recursive call would
/// cost more than their evaluation.
[[gnu::always_inline]] inline Value operand_value(const ExprPool& pool, ExprId id, StateView state) {
  const auto& node = pool[id].node;
  if (const auto* read = std::get_if<Read>(&node)) return state[index(read->variable)];
  if (const auto* constant = std::get_if<Constant>(&node)) return constant->value;
  return evaluate(pool, id, state);
}

}  // namespace

Value evaluate(const ExprPool& pool, ExprId id, StateView state) {
  const Expr& expr = pool[id];
  return match(
      expr.node, [](const Constant& constant) { return constant.value; },
      [&](const Read& read) { return state[index(read.variable)]; },
      [&](const Element& element) {
        return state[index(element.array[evaluate(pool, element.subscript, state)])];
      },
      [&](const Lookup& lookup) {
        return (
            *pool.tables()[lookup.table])[static_cast<std::size_t>(evaluate(pool, lookup.subscript, state))];
      },
      [&](const Unary& unary) {
        const Value operand = operand_value(pool, unary.operand, state);
        const std::optional<Value> result = apply(unary.op, expr.type, operand);
        if (!result) fail(unary.op, operand);
        return *result;
      },
      [&](const Binary& binary) {
        const Value lhs = operand_value(pool, binary.lhs, state);
        if ((binary.op == BinaryOp::And && lhs == 0) || (binary.op == BinaryOp::Or && lhs != 0)) return lhs;
        const Value rhs = operand_value(pool, binary.rhs, state);
        // This is a fast path for the operators that are most common in guards.
        if (binary.op == BinaryOp::Equal) return static_cast<Value>(lhs == rhs);
        if (binary.op == BinaryOp::Less) return static_cast<Value>(lhs < rhs);
        if (binary.op == BinaryOp::And || binary.op == BinaryOp::Or) return static_cast<Value>(rhs != 0);
        const std::optional<Value> result = apply(binary.op, expr.type, lhs, rhs);
        if (!result) fail(binary.op, lhs, rhs);
        return *result;
      },
      [&](const Select& select) {
        return evaluate(pool, evaluate(pool, select.condition, state) != 0 ? select.yes : select.no, state);
      });
}

}  // namespace assay::ir
