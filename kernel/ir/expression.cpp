#include "kernel/ir/expression.h"

#include <algorithm>
#include <bit>
#include <set>

#include "kernel/ir/subexpressions.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::ir {
namespace {

enum Kind : std::uint8_t {
  ConstantKind,
  ReadKind,
  ElementKind,
  LookupKind,
  UnaryKind,
  BinaryKind,
  SelectKind
};

}  // namespace

std::vector<ExprId> operands_of(const Expr& expr) {
  using Ids = std::vector<ExprId>;
  return match(
      expr.node, [](const Constant&) { return Ids{}; }, [](const Read&) { return Ids{}; },
      [](const Element& e) { return Ids{e.subscript}; }, [](const Lookup& l) { return Ids{l.subscript}; },
      [](const Unary& u) { return Ids{u.operand}; }, [](const Binary& b) { return Ids{b.lhs, b.rhs}; },
      [](const Select& s) { return Ids{s.condition, s.yes, s.no}; });
}

std::optional<Value> ExprPool::constant_value(ExprId id) const {
  const auto* constant = std::get_if<Constant>(&(*this)[id].node);
  return constant != nullptr ? std::optional(constant->value) : std::nullopt;
}

bool ExprPool::reads(VarId variable) const { return ids_.contains({ReadKind, 0, index(variable), 0, 0}); }

std::vector<VarId> ExprPool::variables_read(std::vector<ExprId> expressions) const {
  std::set<VarId> variables;
  for (const ExprId id : subexpressions_of(*this, std::move(expressions))) {
    const Expr& expr = (*this)[id];
    if (const auto* read = std::get_if<Read>(&expr.node)) variables.insert(read->variable);
    if (const auto* element = std::get_if<Element>(&expr.node)) {
      for (std::uint32_t i = 0; i < element->array.size; ++i) variables.insert(element->array[i]);
    }
  }
  return {variables.begin(), variables.end()};
}

ExprId ExprPool::constant(Type type, Value value) {
  if (type != Type::Real) value += 0.0;
  return intern({ConstantKind, static_cast<int>(type), std::bit_cast<std::uint64_t>(value), 0, 0},
                {Constant{value}, type, Range::exactly(value)}, {});
}

ExprId ExprPool::read(VarId variable, Type type, const Range& range) {
  return intern({ReadKind, 0, index(variable), 0, 0}, {Read{variable}, type, range}, {});
}

ExprId ExprPool::element(const Element& element, Type type, const Range& range) {
  const auto& [array, subscript] = element;
  const Range subscripts = (*this)[subscript].range;
  ensure(Range{0, array.size - 1.0}.contains(subscripts), "an index is not checked");
  if (const auto known = constant_value(subscript)) return read(array[*known], type, range);
  return intern({ElementKind, 0, index(array.first), array.size, index(subscript)},
                {element, type, {range.low, range.high, subscripts.may_fail}}, {subscript});
}

ExprId ExprPool::lookup(std::vector<Value> table, ExprId subscript) {
  const Range subscripts = (*this)[subscript].range;
  ensure(Range{0, static_cast<double>(table.size()) - 1}.contains(subscripts), "an index is not checked");
  const auto [least, most] = std::ranges::minmax(table);
  const Lookup node{static_cast<std::uint32_t>(tables_.size()), subscript};
  tables_.push_back(std::make_shared<const std::vector<Value>>(std::move(table)));
  return intern({LookupKind, 0, node.table, index(subscript), 0},
                {node, Type::Real, {least, most, subscripts.may_fail}}, {subscript});
}

ExprId ExprPool::unary(UnaryOp op, ExprId operand) {
  const Expr& a = (*this)[operand];
  const std::optional<Type> type = result_type(op, a.type);
  ensure(type.has_value(), "an operand has the wrong type");
  if (op == UnaryOp::CheckFinite && a.range.is_finite()) return operand;
  if (const auto known = constant_value(operand)) {
    if (const auto value = apply(op, *type, *known)) return constant(*type, *value);
  }
  if (const auto* inner = std::get_if<Unary>(&a.node); inner && op == UnaryOp::Not && inner->op == op) {
    return inner->operand;
  }
  return intern({UnaryKind, static_cast<int>(op), index(operand), 0, 0},
                {Unary{op, operand}, *type, range_of(op, *type, a.range)}, {operand});
}

ExprId ExprPool::binary(BinaryOp op, ExprId lhs, ExprId rhs) {
  const Expr& a = (*this)[lhs];
  const Expr& b = (*this)[rhs];
  const std::optional<Type> type = result_type(op, a.type);
  ensure(type && a.type == b.type, "operands have the wrong types");
  const std::optional<Value> left = constant_value(lhs);
  const std::optional<Value> right = constant_value(rhs);
  if (left && right) {
    if (const auto value = apply(op, *type, *left, *right)) return constant(*type, *value);
  }
  if (op == BinaryOp::CheckIndex && Range{0, b.range.low - 1}.contains(a.range) && !b.range.may_fail)
    return lhs;
  if (op == BinaryOp::And || op == BinaryOp::Or) {
    const Value neutral = op == BinaryOp::And ? 1 : 0;
    if (left == neutral) return rhs;
    if (right == neutral) return lhs;
  }
  return intern({BinaryKind, static_cast<int>(op), index(lhs), index(rhs), 0},
                {Binary{op, lhs, rhs}, *type, range_of(op, *type, a.range, b.range)}, {lhs, rhs});
}

ExprId ExprPool::select(ExprId condition, ExprId yes, ExprId no) {
  const Expr& c = (*this)[condition];
  const Expr& a = (*this)[yes];
  const Expr& b = (*this)[no];
  ensure(c.type == Type::Bool && a.type == b.type, "a selection has the wrong types");
  if (const auto known = constant_value(condition)) return *known != 0 ? yes : no;
  return intern({SelectKind, 0, index(condition), index(yes), index(no)},
                {Select{condition, yes, no}, a.type, range_of_select(c.range, a.range, b.range)},
                {condition, yes, no});
}

ExprId ExprPool::as_real(ExprId number) {
  return (*this)[number].type == Type::Real ? number : unary(UnaryOp::ToReal, number);
}

ExprId ExprPool::intern(const Key& key, Expr expr, std::initializer_list<ExprId> operands) {
  // Fold an expression whose range is one value. Reals are excluded, because a range cannot tell 0 from -0.
  const bool is_constant = expr.type != Type::Real && expr.range.is_point() && !expr.range.may_fail;
  if (is_constant && operands.size() > 0) return constant(expr.type, expr.range.low);

  const auto [entry, is_new] = ids_.try_emplace(key, static_cast<ExprId>(nodes_.size()));
  if (is_new) {
    for (const ExprId operand : operands) {
      expr.depth = std::max(expr.depth, (*this)[operand].depth + 1);
      expr.size += (*this)[operand].size;
    }
    nodes_.push_back(expr);
  }
  return entry->second;
}

ExprId ExprPool::balanced_tree(BinaryOp op, std::span<const ExprId> operands, ExprId if_empty) {
  if (operands.size() <= 1) return operands.empty() ? if_empty : operands.front();
  const std::size_t half = operands.size() / 2;
  const ExprId lhs = balanced_tree(op, operands.first(half), if_empty);
  return binary(op, lhs, balanced_tree(op, operands.subspan(half), if_empty));
}

}  // namespace assay::ir
