#include "kernel/testgen/conditions.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace assay::testgen {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using Kind = Junction::Kind;

constexpr double margin = 1e-3;  // How near two reals are next to each other, or that share of a large bound.
constexpr double largest_searched = 2000;

template <class Value>
std::optional<bool> fold(const Junction& junction, const Value& value) {
  if (junction.kind == Kind::Condition) return value(junction.condition);
  std::optional<bool> result;
  for (const Junction& operand : junction.operands) {
    result = fold(operand, value);
    if (result != (junction.kind == Kind::And)) break;
  }
  return junction.kind == Kind::Not && result ? !*result : result;
}

/// Returns what the junction must then be, if it has the condition.
std::optional<bool> demand(const Junction& junction, std::size_t condition, bool value, Rest rest,
                           Demands& demands) {
  if (junction.kind == Kind::Condition) {
    if (junction.condition != condition) return std::nullopt;
    demands.emplace_back(&junction, value);
    return value;
  }
  for (const Junction& holder : junction.operands) {
    const std::optional<bool> inner = demand(holder, condition, value, rest, demands);
    if (!inner) continue;
    if (junction.kind == Kind::Not) return !*inner;
    const bool neutral = junction.kind == Kind::And;
    const bool binds_later = rest == Rest::Neutral || (rest == Rest::Yields && *inner == neutral);
    for (const Junction& sibling : junction.operands) {
      if (&sibling < &holder || (&sibling > &holder && binds_later)) demands.emplace_back(&sibling, neutral);
    }
    return inner;
  }
  return std::nullopt;
}

ExprId expression_of(const Junction& junction, const Anatomy::Evaluation& evaluation, ir::ExprPool& pool) {
  if (junction.kind == Kind::Condition) return evaluation.conditions[junction.condition];
  std::vector<ExprId> parts(junction.operands.size());
  std::ranges::transform(junction.operands, parts.begin(),
                         [&](const Junction& part) { return expression_of(part, evaluation, pool); });
  if (junction.kind == Kind::Not) return pool.negation(parts.front());
  return junction.kind == Kind::And ? pool.all_of(parts) : pool.any_of(parts);
}

/// Each comparison of numbers, also inside a label or a `duration`, with the condition that it settles the
/// whole.
void find_comparisons(ir::Model& model, ExprId id, ExprId settles,
                      std::vector<std::pair<ir::Binary, ExprId>>& found) {
  ir::ExprPool& pool = model.expressions;
  const ir::Expr expr = pool[id];
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
      unary != nullptr && unary->op == ir::UnaryOp::Not)
    find_comparisons(model, unary->operand, settles, found);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (binary == nullptr) return;
  if (binary->op == BinaryOp::And || binary->op == BinaryOp::Or) {
    const auto is_neutral = [&](ExprId other) {
      return binary->op == BinaryOp::And ? other : pool.negation(other);
    };
    find_comparisons(model, binary->lhs, pool.both(settles, is_neutral(binary->rhs)), found);
    find_comparisons(model, binary->rhs, pool.both(settles, is_neutral(binary->lhs)), found);
    return;
  }
  const auto has_names = [&](ExprId side) {
    const auto* read = std::get_if<ir::Read>(&pool[side].node);
    return read != nullptr && model[read->variable].enumerators;
  };
  if (pool[binary->lhs].type != ir::Type::Bool && !has_names(binary->lhs) && !has_names(binary->rhs))
    found.emplace_back(*binary, settles);
}

ExprId is_just_below(ExprId lower, ExprId higher, ir::ExprPool& pool) {
  const ir::Type type = pool[lower].type;
  const double size = std::abs(pool.constant_value(lower).value_or(pool.constant_value(higher).value_or(1)));
  const ExprId step = pool.constant(type, type == ir::Type::Int ? 1 : margin * std::max(size, 1.0));
  return pool.both(pool.binary(BinaryOp::Less, lower, higher),
                   pool.binary(BinaryOp::LessEqual, higher, pool.binary(BinaryOp::Add, lower, step)));
}

}  // namespace

Vector vector_at(const Decision& decision, const Anatomy::Evaluation& evaluation, const reach::Bench& bench) {
  Vector vector(decision.conditions.size());
  fold(decision.junction, [&](std::size_t i) { return vector[i] = bench.holds(evaluation.conditions[i]); });
  return vector;
}

std::optional<bool> value_of(const Junction& junction, const Vector& vector) {
  return fold(junction, [&](std::size_t i) { return vector[i]; });
}

std::optional<std::size_t> shown_by(const Decision& decision, const Vector& a, const Vector& b) {
  std::optional<std::size_t> differing;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!a[i] || !b[i] || a[i] == b[i]) continue;
    if (differing) return std::nullopt;
    differing = i;
  }
  return value_of(decision.junction, a) != value_of(decision.junction, b) ? differing : std::nullopt;
}

Demands demands_for(const Decision& decision, std::size_t condition, bool value, Rest rest) {
  Demands demands;
  demand(decision.junction, condition, value, rest, demands);
  return demands;
}

bool meets(const Vector& vector, const Demands& demands) {
  return std::ranges::all_of(
      demands, [&](const auto& demand) { return value_of(*demand.first, vector) == demand.second; });
}

ExprId condition_of(const Demands& demands, const Anatomy::Evaluation& evaluation, ir::ExprPool& pool) {
  // In the order of the text, since one condition may protect the next.
  const std::function<std::size_t(const Junction*)> first_of = [&](const Junction* part) {
    return part->operands.empty() ? part->condition : first_of(&part->operands.front());
  };
  std::map<std::size_t, ExprId> parts;
  for (const auto& [junction, value] : demands) {
    const ExprId part = expression_of(*junction, evaluation, pool);
    parts[first_of(junction)] = value ? part : pool.negation(part);
  }
  std::vector<ExprId> in_order(parts.size());
  std::ranges::transform(parts, in_order.begin(), [](const auto& entry) { return entry.second; });
  return pool.all_of(in_order);
}

reach::Wish wish_for(const Decision& decision,
                     const std::function<ExprId(const Anatomy::Evaluation&)>& condition) {
  reach::Wish wish(decision.evaluations.size());
  std::ranges::transform(decision.evaluations, wish.begin(),
                         [&](const Anatomy::Evaluation& e) { return ir::Sight{e.site, condition(e)}; });
  return wish;
}

std::vector<Boundary> boundaries_of(const Decision& decision, ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  std::vector<Boundary> boundaries;
  for (const Anatomy::Evaluation& evaluation : decision.evaluations) {
    std::vector<std::pair<ir::Binary, ExprId>> comparisons;
    if (pool[evaluation.outcome].size <= largest_searched)
      find_comparisons(model, evaluation.outcome, pool.boolean(true), comparisons);
    boundaries.resize(std::max(boundaries.size(), 3 * comparisons.size()));
    auto next = boundaries.begin();
    for (const auto& [comparison, settles] : comparisons) {
      const auto [op, a, b] = comparison;
      next->is_exact_real = pool[a].type == ir::Type::Real;
      for (const ExprId place :
           {pool.binary(BinaryOp::Equal, a, b), is_just_below(a, b, pool), is_just_below(b, a, pool)})
        (next++)->wish.push_back({evaluation.site, pool.both(settles, place)});
    }
  }
  return boundaries;
}

std::string text_of(const Decision& decision) {
  std::istringstream words{std::string(decision.span.text())};
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string describe(const Anatomy& anatomy, const Decision& decision) {
  return fmt::format("{} in {}", text_of(decision), anatomy.name_of(decision.owner));
}

}  // namespace assay::testgen
