#include "kernel/logic/tableau.h"

#include <algorithm>

#include "kernel/ir/definedness.h"
#include "kernel/support/diagnostic.h"

namespace assay::logic {

Tableau::Tableau(ir::Model& model, const Formula& hypothesis, const Formula& goal, Span span)
    : span_(std::move(span)),
      hypothesis_(add(model, hypothesis, true, true)),
      goal_(add(model, goal, true, false)) {}

/// Pushes the negations down to the literals. NnfTermPool cannot do this for a tableau: there a literal and
/// its negation are exact complements, whereas here both hold if the condition is undefined.
std::uint32_t Tableau::add(ir::Model& model, const Formula& formula, bool sign, bool is_hypothesis) {
  const std::vector<Formula>& operands = formula->operands;
  Node node{};
  if (!formula->is_temporal) {
    node = literal(model, formula, sign);
  } else if (formula->kind == Formula::Kind::Not) {
    return add(model, operands.front(), !sign, is_hypothesis);
  } else {
    node.left = add(model, operands.front(), sign, is_hypothesis);
    node.right = operands.size() == 1 ? node.left : add(model, operands.back(), sign, is_hypothesis);
    node.mentions_fault = nodes_[node.left].mentions_fault || nodes_[node.right].mentions_fault;
    node.lookahead = std::max(nodes_[node.left].lookahead, nodes_[node.right].lookahead);
    if (formula->kind == Formula::Kind::Next) {
      node.kind = Kind::Next;
      node.lookahead += 1;
    } else if (formula->kind == Formula::Kind::Until) {
      node.kind = sign ? Kind::Until : Kind::Release;
      node.window = formula->window;
      node.lookahead += node.window.latest;
    } else {
      node.kind = (formula->kind == Formula::Kind::And) == sign ? Kind::And : Kind::Or;
    }
  }
  // Simplify `a U false` only in the hypothesis. An unsatisfiable goal is kept, because the search for it
  // also finds the faults.
  if (is_hypothesis && node.kind == Kind::Until && nodes_[node.right].kind == Kind::Constant &&
      !nodes_[node.right].sign)
    return node.right;
  node.is_hypothesis = is_hypothesis;
  const auto [entry, is_new] = ids_.try_emplace(
      {node.kind, node.left, node.right, node.sign, node.window.earliest, node.window.latest, is_hypothesis},
      nodes_.size());
  if (!is_new) return entry->second;
  if (node.kind == Kind::Until && node.window.latest == ir::infinity) {
    if (~acceptance_set_ == 0) reject(span_, "this formula is past the limit of 32 eventualities");
    node.acceptance_bit = acceptance_set_ + 1;
    acceptance_set_ |= node.acceptance_bit;
  }
  may_need_loop_ = may_need_loop_ || (node.kind == Kind::Release && node.window.latest == ir::infinity);
  nodes_.push_back(node);
  return entry->second;
}

Tableau::Node Tableau::literal(ir::Model& model, const Formula& formula, bool sign) {
  if (formula->kind == Formula::Kind::Not) return literal(model, formula->operands.front(), !sign);
  ir::ExprPool& pool = model.expressions;
  ir::ExprId expression = condition_of(pool, formula);
  if (pool[expression].range.may_fail) {
    expression = true_or_undefined(pool, sign ? expression : pool.negation(expression));
    sign = true;
  }
  if (const auto truth = pool.constant_value(expression))
    return {.kind = Kind::Constant, .sign = (*truth != 0) == sign};
  const auto place =
      static_cast<std::uint32_t>(std::ranges::find(conditions_, expression) - conditions_.begin());
  if (place == conditions_.size()) conditions_.push_back(expression);
  return {.kind = Kind::Literal,
          .left = place,
          .sign = sign,
          .mentions_fault = std::ranges::count(pool.variables_read({expression}), model.fault()) > 0};
}

bool Tableau::goal_never_expires() const {
  return std::ranges::any_of(flatten(goal_, Kind::Or),
                             [&](std::uint32_t node) { return is_eventually(node); });
}

bool Tableau::covers_every_fault() const {
  return std::ranges::all_of(flatten(goal_, Kind::Or), [&](std::uint32_t node) {
    return is_eventually(node) && covers_fault({node}) && nodes_[nodes_[node].right].lookahead == 0;
  });
}

bool Tableau::is_unbounded_unary(std::uint32_t node, Kind kind, bool left) const {
  const Node& plain = nodes_[node];
  return plain.kind == kind && plain.window.earliest == 0 && plain.window.latest == ir::infinity &&
         nodes_[plain.left].kind == Kind::Constant && nodes_[plain.left].sign == left;
}

std::vector<std::uint32_t> Tableau::flatten(std::uint32_t node, Kind connective) const {
  if (nodes_[node].kind != connective) return {node};
  std::vector<std::uint32_t> operands = flatten(nodes_[node].left, connective);
  std::ranges::copy(flatten(nodes_[node].right, connective), std::back_inserter(operands));
  return operands;
}

bool Tableau::implies(Obligation strong, Obligation weak) const {
  const Node& node = nodes_[weak.node];
  if (strong.node != weak.node)
    return weak.age == 0 && is_always(strong.node) && nodes_[strong.node].right == weak.node;
  if (std::min(strong.age, weak.age) < node.window.earliest) return strong == weak;
  // If both windows have opened, the older one closes first.
  return node.kind == Kind::Until ? strong.age >= weak.age : strong.age <= weak.age;
}

}  // namespace assay::logic
